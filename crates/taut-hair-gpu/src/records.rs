//! What the host tells the kernels, laid out as their structs of the same names.

use bytemuck::{Pod, Zeroable};
use taut::Vec3;
use taut_hair::HairModel;
use taut_hair::backend::{Inside, Part, Stride};

/// The unit of every large buffer.
pub type Item = [u32; 4];

pub fn item(vector: Vec3, last: f32) -> Item {
    [vector.x, vector.y, vector.z, last].map(f32::to_bits)
}

pub fn rotation_item(rotation: taut::Quat) -> Item {
    item(rotation.vector(), rotation.w)
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Pose(pub Item, pub Item);

impl From<taut::Pose> for Pose {
    fn from(pose: taut::Pose) -> Self {
        Self(item(pose.position, 0.0), rotation_item(pose.rotation))
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Shelves {
    pub strands: u32,
    pub points: u32,
    pub bones: u32,
    pub padding: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Tuning {
    shelves: Shelves,
    shift: Pose,
    gravity: [f32; 3],
    h: f32,
    wind: [f32; 3],
    decay: f32,
    fan: [f32; 3],
    least_reach: f32,
    carried_weight: [f32; 3],
    volume_cell: f32,
    gust: [f32; 2],
    pressure: f32,
    hair_friction: f32,
    obstacles: u32,
    skipped_roots: u32,
    groups: u32,
    kept_groups: u32,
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
    padding: [u32; 3],
}

impl Tuning {
    pub fn new(head: Inside, part: &Part, stride: Stride, shelves: Shelves) -> Self {
        let Part { settings, tuning, .. } = part;
        let (pressure, hair_friction) = if part.feels_other_hair() { part.pressure_and_friction() } else { (0.0, 0.0) };
        Self {
            shelves,
            shift: stride.shift.into(),
            gravity: tuning.gravity.to_array(),
            h: tuning.h,
            wind: tuning.wind.to_array(),
            decay: tuning.decay,
            fan: tuning.fan.to_array(),
            least_reach: part.least_reach(),
            carried_weight: part.carried_weight().to_array(),
            volume_cell: head.volume_cell.unwrap_or(1.0),
            gust: tuning.gust,
            pressure,
            hair_friction,
            obstacles: head.obstacles.len() as u32,
            skipped_roots: settings.collision_skip_root_vertices,
            groups: if part.paused { 0 } else { part.kept_groups() },
            kept_groups: part.kept_groups(),
            disturbed: (stride.disturbed || part.is_restless()).into(),
            restart: stride.restart.into(),
            crowded: head.volume_cell.is_some().into(),
            air_drag: settings.air_drag as f32,
            friction: settings.friction as f32,
            bend_damping: settings.bend_damping as f32,
            global_stiffness: settings.global_stiffness as f32,
            local_stiffness: settings.local_stiffness as f32,
            local_iterations: settings.local_iterations,
            length_iterations: settings.length_iterations,
            vsp_coeff: settings.vsp_coeff as f32,
            vsp_accel_threshold: settings.vsp_accel_threshold as f32,
            clamp_position_delta: settings.clamp_position_delta as f32,
            padding: [0; 3],
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Obstacle {
    pub seen: [Pose; 2],
    pub bounds: Item,
    pub path: Item,
    pub size: [f32; 3],
    pub kind: u32,
    pub counts: [u32; 3],
    pub first: u32,
    pub cell: f32,
    pub margin: f32,
    pub push_limit: f32,
    pub tolerance: f32,
    pub shortest_segment: f32,
    pub travel: f32,
    pub is_bending: u32,
    pub motion_stride: u32,
}

impl Obstacle {
    /// All but its solid.
    pub fn new(obstacle: &taut_hair::backend::Obstacle) -> Self {
        Self {
            seen: obstacle.seen.map(Pose::from),
            bounds: item(obstacle.bounds.0, obstacle.bounds.1 + obstacle.cell),
            path: item(obstacle.ball.0, if obstacle.moved { obstacle.ball.1 } else { -1.0 }),
            cell: obstacle.cell,
            margin: obstacle.margin,
            push_limit: obstacle.push_limit,
            tolerance: (obstacle.tolerant == Some(true)).into(),
            shortest_segment: obstacle.shortest_segment(),
            travel: obstacle.bending().map_or(0.0, |flesh| flesh.travel),
            is_bending: obstacle.bending().is_some().into(),
            ..Self::zeroed()
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Build {
    pub low: [f32; 3],
    pub cell: f32,
    pub counts: [u32; 3],
    pub capacity: u32,
    pub tree: u32,
    pub leaves: u32,
    pub mesh: u32,
    pub bones: u32,
    pub bricks: u32,
    pub nodes: u32,
    pub margin: f32,
    pub is_sheet: u32,
    pub end_bones: u32,
    pub motion_stride: u32,
    pub is_bending: u32,
    pub padding: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Look {
    pub shelves: Shelves,
    pub head: Pose,
    pub radii: [f32; 4],
    pub behind: f32,
    pub keeps_lengths: u32,
    pub follow_radius: f32,
    pub tip_separation: f32,
}

impl Look {
    /// `pose` is the head's, from the origin of the drawing.
    pub fn new(head: Inside, part: &Part, shelves: Shelves, pose: taut::Pose) -> Self {
        Self {
            shelves,
            head: pose.into(),
            radii: part.widths.map(|width| width * part.settings.draw_radius as f32),
            behind: head.behind,
            keeps_lengths: (part.settings.model == HairModel::Rod).into(),
            follow_radius: part.settings.follow_radius as f32,
            tip_separation: part.settings.tip_separation as f32,
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Framing {
    pub points: [Item; 4],
    pub across: [Item; 3],
}
