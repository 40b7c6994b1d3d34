#include "support.h"

#define SAMPLES "../../taut-formats/tests/formats/samples/"

static size_t count_of(const TautWorld *world, TautSceneList list) {
    size_t count;
    OK(taut_scene_get_count(world, list, &count));
    return count;
}

static size_t find(const TautWorld *world, TautSceneList list, const char *name) {
    size_t index;
    const char *found;
    OK(taut_scene_find(world, list, name, &index));
    OK(taut_scene_get_name(world, list, index, &found));
    CHECK(strcmp(found, name) == 0);
    return index;
}

static TautSceneAxis only_axis(const TautWorld *world) {
    TautSceneAxis axis;
    size_t count;
    OK(taut_scene_get_axes(world, &axis, 1, &count));
    CHECK(count == 1);
    return axis;
}

static TautSceneBody body_named(const TautWorld *world, const char *name) {
    TautSceneBody body;
    OK(taut_scene_get_body(world, find(world, TAUT_SCENE_LIST_BODIES, name), &body));
    return body;
}

static void each_format_loads_and_steps(void) {
    const char *paths[] = {"../../../examples/crank.toml", SAMPLES "arm.urdf", "data/pendulum.sdf", "data/lift.xml"};
    TautWorld *world;
    TautLoadOptions options = taut_default_load_options();
    options.search_path = (const char *[]){"../.."};
    options.search_path_count = 1;
    for (int index = 0; index < 4; index++) {
        OK(taut_world_create_from_file(paths[index], &options, &world));
        uint64_t before = hash_of(world);
        run(world, 3);
        CHECK(count_of(world, TAUT_SCENE_LIST_JOINTS) > 0 && hash_of(world) != before);
        taut_world_destroy(world);
    }
    FAILS(taut_world_create_from_file("data/missing.urdf", NULL, &world), FILE, "data/missing.urdf");
    world = weightless_world();
    FAILS(taut_scene_set_keyframe(world, 0), INVALID, "not from a file");
    taut_world_destroy(world);
}

static void a_urdf_arm_is_posed_and_servoed(void) {
    TautWorld *world;
    TautLoadOptions options = taut_default_load_options();
    options.fixed_base = true;
    OK(taut_world_create_from_file(SAMPLES "arm.urdf", &options, &world));
    size_t index;
    FAILS(taut_scene_find(world, TAUT_SCENE_LIST_JOINTS, "sholder", &index), INVALID, "did you mean `shoulder`?");
    CHECK(SAME(body_named(world, "tool").body, body_named(world, "upper").body));

    OK(taut_scene_set_axes(world, (double[]){0.5}, NULL, 1));
    NEAR(body_named(world, "tool").pose.position.z, 0.5 - 0.2 * sin(0.5), 1e-5);
    OK(taut_scene_set_motor(world, find(world, TAUT_SCENE_LIST_AXES, "shoulder"), TAUT_MOTOR_POSITION, 1));
    run(world, 60);
    NEAR(only_axis(world).position, 1, 0.01);

    TautJointId joint;
    TautAxisState axis;
    OK(taut_scene_get_joint(world, find(world, TAUT_SCENE_LIST_JOINTS, "shoulder"), &joint));
    OK(taut_joint_get_axis(world, joint, TAUT_AXIS_ABOUT_Z, &axis));
    CHECK(axis.position == only_axis(world).position && axis.limits.upper == 2);
    taut_world_destroy(world);
}

static void a_free_robot_moves_whole(void) {
    TautWorld *world;
    OK(taut_world_create_from_file(SAMPLES "arm.urdf", NULL, &world));
    OK(taut_scene_set_body(world, find(world, TAUT_SCENE_LIST_BODIES, "base"), POSE(5, 0, 0), VEC(0, 1, 0), VEC(0, 0, 0)));
    NEAR(body_named(world, "tool").pose.position.x, 5.2, 1e-5);
    NEAR(body_named(world, "tool").linear_velocity.y, 1, 1e-5);
    FAILS(taut_scene_set_body(world, 99, POSE(0, 0, 0), VEC(0, 0, 0), VEC(0, 0, 0)), INVALID, "index is 99");
    taut_world_destroy(world);
}

// The lift weighs 2 kg, and its motor has a gear of 10.
static void actuators_push_sensors_measure_and_both_roll_back(void) {
    TautWorld *world;
    TautSnapshot *snapshot;
    double dt, readings[4];
    size_t count;
    OK(taut_world_create_from_file("data/lift.xml", NULL, &world));
    OK(taut_scene_get_dt(world, &dt));
    CHECK(dt == 0.01 && count_of(world, TAUT_SCENE_LIST_READINGS) == 4 && count_of(world, TAUT_SCENE_LIST_WARNINGS) == 0);
    OK(taut_scene_set_keyframe(world, find(world, TAUT_SCENE_LIST_KEYFRAMES, "high")));
    FAILS(taut_scene_set_controls(world, readings, 2), INVALID, "number of actuators, 1");
    FAILS(taut_scene_set_controls(world, (double[]){NAN}, 1), INVALID, "controls[0] is NaN");
    OK(taut_scene_set_controls(world, (double[]){0.2 * (GRAVITY + 2)}, 1));
    OK(taut_snapshot_create(world, &snapshot));
    OK(taut_scene_set_controls(world, (double[]){0}, 1));
    run(world, 5);
    OK(taut_world_restore(world, snapshot));

    for (int step = 0; step < 100; step++) OK(taut_world_step(world, dt));
    OK(taut_scene_read_sensors(world, readings, 4, &count));
    NEAR(readings[2], GRAVITY + 2, 0.01);
    NEAR(readings[find(world, TAUT_SCENE_LIST_READINGS, "height")], 3 + 1, 0.02);
    NEAR(only_axis(world).velocity, 2, 1e-3);

    OK(taut_scene_set_motor_command(world, 0, (TautMotorCommand){.position = 1, .stiffness = 200, .damping = 40}));
    run(world, 120);
    NEAR(only_axis(world).position, 1 - 2 * GRAVITY / 200, 1e-3);
    NEAR(only_axis(world).effort, 2 * GRAVITY, 0.05);
    taut_snapshot_destroy(snapshot);
    taut_world_destroy(world);
}

void test_scenes(void) {
    each_format_loads_and_steps();
    a_urdf_arm_is_posed_and_servoed();
    a_free_robot_moves_whole();
    actuators_push_sensors_measure_and_both_roll_back();
}
