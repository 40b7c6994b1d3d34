#include "support.h"

// Joins a new ball to the world, at its centre.
static TautJointDef def_on_ball(TautWorld *world, TautJointKind kind, double x) {
    return taut_default_joint_def(kind, taut_world_body(), add_ball(world, POINT(x, 0, 0)), POINT(x, 0, 0));
}

static TautJointId add(TautWorld *world, TautJointDef def) {
    TautJointId joint;
    OK(taut_joint_add(world, &def, &joint));
    return joint;
}

static TautAxisState axis_of(const TautWorld *world, TautJointId joint, TautAxis axis) {
    TautAxisState state;
    OK(taut_joint_get_axis(world, joint, axis, &state));
    return state;
}

static TautJointState joint_state(const TautWorld *world, TautJointId joint) {
    TautJointState state;
    OK(taut_joint_get_state(world, joint, &state));
    return state;
}

static void each_kind_reads_back_as_itself(void) {
    TautWorld *world = weightless_world();
    for (TautJointKind kind = TAUT_JOINT_KIND_WELD; kind <= TAUT_JOINT_KIND_DISTANCE; kind++) {
        TautJointDef def = def_on_ball(world, kind, 2 * kind);
        def.swings[0] = def.swings[1] = def.pitch = 0.5f;
        CHECK(joint_state(world, add(world, def)).kind == kind);
    }
    size_t count;
    OK(taut_world_get_joints(world, NULL, 0, &count));
    CHECK(count == TAUT_JOINT_KIND_DISTANCE + 1);
    TautJointDef def = def_on_ball(world, TAUT_JOINT_KIND_AREA, -2);
    FAILS(taut_joint_add(world, &def, NULL), INVALID, "use taut_joint_add_coupling");
    def.kind = TAUT_JOINT_KIND_HINGE;
    def.drives[TAUT_AXIS_ABOUT_Z].motor = 9;
    FAILS(taut_joint_add(world, &def, NULL), INVALID, "motor of axis AboutZ is 9");
    taut_world_destroy(world);
}

static void a_motor_stops_at_limits_that_outlast_its_drive(void) {
    TautWorld *world = weightless_world();
    TautJointDef def = def_on_ball(world, TAUT_JOINT_KIND_HINGE, 0);
    def.axis.y = 1;
    def.limits[TAUT_AXIS_ABOUT_Z] = (TautLimits){-1, 0.5f};
    TautJointId hinge = add(world, def);
    TautDrive drive = taut_default_drive();
    drive.motor = TAUT_MOTOR_VELOCITY;
    drive.target = 2;
    drive.max_force = 10;
    OK(taut_joint_set_drive(world, hinge, TAUT_AXIS_ABOUT_Z, &drive));
    run(world, 10);
    NEAR(state_of(world, def.bodies[1]).angular_velocity.y, 2, 1e-3);
    run(world, 8);
    NEAR(axis_of(world, hinge, TAUT_AXIS_ABOUT_Z).position, 0.5, 0.01);

    OK(taut_joint_set_limits(world, hinge, TAUT_AXIS_ABOUT_Z, -INFINITY, INFINITY));
    OK(taut_joint_set_motor(world, hinge, TAUT_AXIS_ABOUT_Z, TAUT_MOTOR_POSITION, 1));
    OK(taut_joint_get_drive(world, hinge, TAUT_AXIS_ABOUT_Z, &drive));
    CHECK(drive.motor == TAUT_MOTOR_POSITION && drive.target == 1 && drive.max_force == 10);
    run(world, 90);
    NEAR(axis_of(world, hinge, TAUT_AXIS_ABOUT_Z).position, 1, 0.01);
    OK(taut_joint_set_turn(world, hinge, TAUT_AXIS_ABOUT_Z, 7));
    NEAR(axis_of(world, hinge, TAUT_AXIS_ABOUT_Z).position, 7.283, 0.01);
    taut_world_destroy(world);
}

static void a_spring_obeys_hooke_and_a_damped_rope_keeps_its_length(void) {
    TautWorld *world;
    OK(taut_world_create(NULL, &world));
    TautJointDef def = def_on_ball(world, TAUT_JOINT_KIND_SLIDER, 0);
    def.drives[TAUT_AXIS_Z].spring.stiffness = 100;
    def.drives[TAUT_AXIS_Z].spring.damping = 20;
    TautJointId slider = add(world, def);
    def = def_on_ball(world, TAUT_JOINT_KIND_ROPE, 3);
    def.use_frames = true;
    def.frames[0] = POSE(3, 0, 1);
    def.length = 2;
    def.drives[TAUT_AXIS_Z].damping = 1;
    TautJointId rope = add(world, def);
    run(world, 120);
    NEAR(axis_of(world, slider, TAUT_AXIS_Z).position, -GRAVITY / 100, 1e-3);
    NEAR(axis_of(world, slider, TAUT_AXIS_Z).effort, GRAVITY, 0.05);
    NEAR(state_of(world, def.bodies[1]).pose.position.z, -1, 0.01);
    NEAR(joint_state(world, rope).force.z, GRAVITY, 0.05);
    taut_world_destroy(world);
}

static void a_grab_and_a_muscle_reach_their_targets(void) {
    TautWorld *world = weightless_world();
    TautJointDef def = def_on_ball(world, TAUT_JOINT_KIND_GRAB, 0);
    TautJointId grab = add(world, def);
    def.kind = TAUT_JOINT_KIND_ORIENTATION_MOTOR;
    FAILS(taut_joint_add(world, &def, NULL), INVALID, "stiffness");
    def.stiffness.softness = (TautSoftness){4, 1};
    TautJointId muscle = add(world, def);
    OK(taut_joint_set_frame(world, grab, taut_world_body(), POSE(0, 1, 0)));
    OK(taut_joint_set_target_rotation(world, muscle, taut_quat_from_axis_angle(VEC(1, 0, 0), 1)));
    run(world, 60);
    NEAR(state_of(world, def.bodies[1]).pose.position.y, 1, 1e-3);
    NEAR(state_of(world, def.bodies[1]).pose.rotation.x, sin(0.5), 1e-3);
    taut_world_destroy(world);
}

static void gears_and_a_screw_keep_their_ratios(void) {
    TautWorld *world = weightless_world();
    TautJointAxis shafts[4];
    for (int index = 0; index < 4; index++) {
        TautJointDef def = def_on_ball(world, index == 3 ? TAUT_JOINT_KIND_SCREW : TAUT_JOINT_KIND_HINGE, 2 * index);
        shafts[index] = (TautJointAxis){add(world, def), TAUT_AXIS_ABOUT_Z};
    }
    TautJointId gear;
    OK(taut_joint_add_coupling(world, shafts[0], shafts[1], 1, 0, &gear));
    OK(taut_joint_set_coupling(world, gear, -2, 0));
    OK(taut_joint_add_differential(world, shafts[0], shafts[1], shafts[2], 5, 1, 0, NULL));
    OK(taut_joint_set_pitch(world, shafts[3].joint, 0.25f));
    OK(taut_joint_set_motor(world, shafts[0].joint, TAUT_AXIS_ABOUT_Z, TAUT_MOTOR_VELOCITY, 1));
    OK(taut_joint_set_motor(world, shafts[3].joint, TAUT_AXIS_ABOUT_Z, TAUT_MOTOR_VELOCITY, 1));
    run(world, 30);
    NEAR(axis_of(world, shafts[1].joint, TAUT_AXIS_ABOUT_Z).velocity, -2, 0.01);
    NEAR(axis_of(world, shafts[2].joint, TAUT_AXIS_ABOUT_Z).velocity, 3, 0.01);
    NEAR(state_of(world, joint_state(world, shafts[3].joint).bodies[1]).linear_velocity.z, 0.25, 0.01);
    FAILS(taut_joint_set_play(world, gear, -1), INVALID, "play");

    bool exists;
    OK(taut_joint_remove(world, shafts[1].joint));
    OK(taut_joint_exists(world, gear, &exists));
    CHECK(!exists);
    taut_world_destroy(world);
}

static void an_area_and_a_volume_move_their_free_corners(void) {
    TautWorld *world = weightless_world();
    TautPoint places[] = {{0, 0, 0}, {2, 0, 0}, {0, 2, 0}, {0, 0, 3}, {0, -3, 0}};
    TautBodyId corners[5];
    for (int index = 0; index < 5; index++) {
        corners[index] = add_ball(world, places[index]);
        OK(taut_body_set_kind(world, corners[index], index < 3 ? TAUT_BODY_KIND_FIXED : TAUT_BODY_KIND_DYNAMIC));
    }
    TautJointId area;
    OK(taut_joint_add_volume(world, corners[0], corners[1], corners[2], corners[3], 2.2f, NULL));
    OK(taut_joint_add_area(world, corners[0], corners[1], corners[4], 3, &area));
    OK(taut_joint_set_rest_size(world, area, 3.2f));
    run(world, 60);
    NEAR(state_of(world, corners[3]).pose.position.z, 3.3, 0.01);
    NEAR(state_of(world, corners[4]).pose.position.y, -3.2, 0.01);
    taut_world_destroy(world);
}

static void setters_show_in_the_state(void) {
    TautWorld *world = weightless_world();
    TautJointDef def = def_on_ball(world, TAUT_JOINT_KIND_CONE, 0);
    def.swings[0] = def.swings[1] = 1;
    TautJointId cone = add(world, def);
    OK(taut_joint_set_swing_limits(world, cone, 0.5f, 0.25f));
    OK(taut_joint_set_locked(world, cone, TAUT_AXIS_ABOUT_Z, true));
    OK(taut_joint_set_breaking_limits(world, cone, 1, 2));
    OK(taut_joint_set_softness(world, cone, (TautSoftness){3, 4}));
    OK(taut_joint_set_user_data(world, cone, 5));
    OK(taut_joint_set_collide(world, cone, true));
    OK(taut_joint_set_enabled(world, cone, false));
    TautJointState state = joint_state(world, cone);
    CHECK(state.break_force == 1 && state.break_torque == 2 && state.softness.damping_ratio == 4);
    CHECK(state.user_data == 5 && state.collide && !state.enabled && state.bodies[2].bits == 0);
    CHECK(axis_of(world, cone, TAUT_AXIS_ABOUT_X).limits.upper == 0.5f && axis_of(world, cone, TAUT_AXIS_ABOUT_Z).locked);
    TautJointId listed;
    size_t count;
    OK(taut_body_get_joints(world, def.bodies[1], &listed, 1, &count));
    CHECK(count == 1 && SAME(listed, cone));
    taut_world_destroy(world);
}

void test_joints(void) {
    each_kind_reads_back_as_itself();
    a_motor_stops_at_limits_that_outlast_its_drive();
    a_spring_obeys_hooke_and_a_damped_rope_keeps_its_length();
    a_grab_and_a_muscle_reach_their_targets();
    gears_and_a_screw_keep_their_ratios();
    an_area_and_a_volume_move_their_free_corners();
    setters_show_in_the_state();
}
