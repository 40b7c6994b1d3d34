// What a groom's settings come to in one step. Accelerations are times h², and vectors are in the head's frame.
// `records::Tuning` writes it.

struct Tuning {
    shelves: Shelves,
    // Takes the head's frame at the step's start to that at its end.
    @align(16) shift: Pose,
    gravity: vec3f,
    h: f32,
    wind: vec3f,
    decay: f32,
    fan: vec3f,
    // Strands shorter than this sleep as if they had this length.
    least_reach: f32,
    carried_weight: vec3f,
    volume_cell: f32,
    gust: vec2f,
    pressure: f32,
    hair_friction: f32,

    obstacles: u32,
    skipped_roots: u32,
    // One bit for each group of detail that is stepped, and for each that distance has left.
    groups: u32,
    kept_groups: u32,
    // Switches.
    disturbed: u32,
    restart: u32,
    crowded: u32,

    air_drag: f32,
    friction: f32,
    bend_damping: f32,

    global_stiffness: f32,
    local_stiffness: f32,
    local_iterations: u32,
    length_iterations: u32,
    vsp_coeff: f32,
    vsp_accel_threshold: f32,
    clamp_position_delta: f32,
}

@group(0) @binding(0) var<uniform> groom: Tuning;
