#include "support.h"

static const TautMass MASS = {2, {0.1f, 0, 0}, {3, 4, 5}, {0.1f, 0.2f, 0.3f}};

static TautBodyDef check_unusual(const TautWorld *world, TautBodyId body) {
    TautBodyDef def;
    OK(taut_body_get_def(world, body, &def));
    CHECK(def.kind == TAUT_BODY_KIND_KINEMATIC && def.ccd == TAUT_CCD_DISCRETE && def.user_data == 42);
    CHECK(memcmp(&def.mass, &MASS, sizeof MASS) == 0);
    CHECK(def.linear_damping == 1 && def.angular_damping == 2 && def.gravity_scale == 3 && def.sleep_threshold == 4);
    CHECK(def.least_margin == 0.25f && def.greatest_margin == 0.5f);
    CHECK(def.group == 0 && def.tolerance == 0.125f && def.work_budget == 99);
    CHECK(def.locked[TAUT_AXIS_Y] && !def.locked[TAUT_AXIS_X] && def.rotation_locked && !def.can_sleep && !def.enabled);
    return def;
}

static void what_the_setters_change_makes_a_definition_of_a_twin(void) {
    TautWorld *world = weightless_world();
    TautBodyId body = add_ball(world, POINT(1, 2, 3));
    OK(taut_body_set_kind(world, body, TAUT_BODY_KIND_KINEMATIC));
    OK(taut_body_set_ccd(world, body, TAUT_CCD_DISCRETE));
    OK(taut_body_set_user_data(world, body, 42));
    OK(taut_body_set_mass(world, body, &MASS));
    OK(taut_body_set_damping(world, body, 1, 2));
    OK(taut_body_set_gravity_scale(world, body, 3));
    OK(taut_body_set_sleep_threshold(world, body, 4));
    OK(taut_body_set_margins(world, body, 0.25f, 0.5f));
    OK(taut_body_set_group(world, body, 0));
    OK(taut_body_set_tolerance(world, body, 0.125f));
    OK(taut_body_set_work_budget(world, body, 99));
    OK(taut_body_set_locked(world, body, TAUT_AXIS_Y, true));
    OK(taut_body_set_rotation_locked(world, body, true));
    OK(taut_body_set_can_sleep(world, body, false));
    OK(taut_body_set_enabled(world, body, false));
    TautBodyDef def = check_unusual(world, body);
    TautBodyId twin;
    OK(taut_body_add(world, &def, &twin));
    NEAR(check_unusual(world, twin).position.y, 2, 1e-6);

    TautMass mass;
    OK(taut_body_set_mass(world, body, NULL));
    OK(taut_body_get_mass(world, body, &mass));
    NEAR(mass.moments.x, 0.1, 1e-6);
    taut_world_destroy(world);
}

// The ball's moment of inertia is 0.1.
static void pushes_obey_newton_and_euler(void) {
    TautWorld *world = weightless_world();
    TautBodyId ball = add_ball(world, POINT(0, 0, 0));
    OK(taut_body_apply_impulse(world, ball, VEC(1, 0, 0)));
    OK(taut_body_apply_impulse_at(world, ball, VEC(0, 2, 0), POINT(0.5, 0, 0)));
    OK(taut_body_apply_angular_impulse(world, ball, VEC(0, 0, 0.5f)));
    TautVec3 velocity;
    OK(taut_body_get_velocity_at(world, ball, POINT(1, 0, 0), &velocity));
    NEAR(velocity.x, 1, 1e-6);
    NEAR(velocity.y, 2 + 15, 1e-4);

    OK(taut_body_set_linear_velocity(world, ball, VEC(0, 0, 0)));
    OK(taut_body_set_angular_velocity(world, ball, VEC(0, 0, 0)));
    OK(taut_body_apply_force(world, ball, VEC(60, 0, 0)));
    OK(taut_body_apply_force_at(world, ball, VEC(0, 120, 0), POINT(0.5, 0, 0)));
    OK(taut_body_apply_torque(world, ball, VEC(0, 0, 6)));
    OK(taut_body_apply_steady_load(world, ball, VEC(0, 0, 180), VEC(0, 0, 12)));
    run(world, 2);
    TautBodyState state = state_of(world, ball);
    NEAR(state.linear_velocity.x, 1, 1e-5);
    NEAR(state.linear_velocity.y, 2, 1e-5);
    NEAR(state.linear_velocity.z, 3, 1e-5);
    NEAR(state.angular_velocity.z, 13, 1e-4);
    taut_world_destroy(world);
}

static void a_platform_reaches_its_pose_far_from_the_origin(void) {
    TautWorld *world = weightless_world();
    TautBodyId platform = add_body(world, POINT(0, 0, 0), taut_box(VEC(4, 2, 1)));
    OK(taut_body_set_kind(world, platform, TAUT_BODY_KIND_KINEMATIC));
    OK(taut_body_set_pose(world, platform, POSE(1e8, 0, 0)));
    TautPose goal = {{1e8 + 0.25, 0, 0}, taut_quat_from_axis_angle(VEC(0, 0, 1), 1.5707963f)};
    OK(taut_body_move_to(world, platform, goal, DT));
    run(world, 1);
    TautBounds bounds;
    OK(taut_body_get_bounds(world, platform, &bounds));
    NEAR(bounds.high.x, 1e8 + 1.25, 1e-3);
    NEAR(bounds.low.y, -2, 1e-3);
    taut_world_destroy(world);
}

static void a_body_sleeps_wakes_and_falls_through_its_exception(void) {
    TautWorld *world = world_with_ground();
    TautBodyId ball = add_ball(world, POINT(0, 0, 0.5));
    bool asleep = false;
    OK(taut_body_put_to_sleep(world, ball, &asleep));
    CHECK(asleep && state_of(world, ball).asleep);
    OK(taut_body_wake(world, ball));
    CHECK(!state_of(world, ball).asleep);
    OK(taut_body_set_collision_exception(world, ball, taut_world_body(), true));
    run(world, 60);
    NEAR(state_of(world, ball).center_of_mass.z, 0.5 - GRAVITY / 2, 1e-4);
    taut_world_destroy(world);
}

static void a_raft_displaces_its_own_weight(void) {
    TautWorld *world;
    OK(taut_world_create(NULL, &world));
    TautBodyId raft = add_body(world, POINT(0, 0, 0.1), taut_box(VEC(2, 2, 0.5f)));
    OK(taut_collider_set_mass(world, collider_of(world, raft), 600));
    TautFluid water = taut_default_fluid();
    float volume = 0;
    for (int step = 0; step < 400; step++) {
        OK(taut_body_apply_buoyancy(world, raft, &water, DT, &volume));
        run(world, 1);
    }
    NEAR(volume, 0.6, 0.01);
    taut_world_destroy(world);
}

void test_bodies(void) {
    what_the_setters_change_makes_a_definition_of_a_twin();
    pushes_obey_newton_and_euler();
    a_platform_reaches_its_pose_far_from_the_origin();
    a_body_sleeps_wakes_and_falls_through_its_exception();
    a_raft_displaces_its_own_weight();
}
