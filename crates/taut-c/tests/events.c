#include "support.h"

static TautEvent run_until(TautWorld *world, TautEventKind kind) {
    for (int step = 0;; step++) {
        TautEvent events[8];
        size_t count;
        CHECK(step < 200);
        run(world, 1);
        OK(taut_world_get_events(world, events, 8, &count));
        CHECK(count <= 8);
        for (size_t index = 0; index < count; index++) {
            if (events[index].kind == kind) return events[index];
        }
    }
}

static void a_ball_falls_through_a_sensor_lands_and_sleeps(void) {
    TautWorld *world = world_with_ground();
    TautColliderId sensor;
    TautColliderDef def = taut_default_collider_def();
    def.position.z = 3;
    def.sensor = true;
    OK(taut_collider_add(world, taut_world_body(), taut_sphere(0.5f), &def, &sensor));
    TautBodyId ball = add_ball(world, POINT(0, 0, 5));
    TautColliderId collider = collider_of(world, ball);
    OK(taut_collider_set_report_contacts(world, collider, true));

    CHECK(SAME(run_until(world, TAUT_EVENT_KIND_SENSOR_ENTERED).colliders[0], sensor));
    CHECK(SAME(run_until(world, TAUT_EVENT_KIND_SENSOR_EXITED).colliders[1], collider));
    CHECK(fabs(run_until(world, TAUT_EVENT_KIND_CONTACT_BEGAN).contact.force.z) > GRAVITY);
    CHECK(SAME(run_until(world, TAUT_EVENT_KIND_FELL_ASLEEP).body, ball));

    TautContact contact;
    size_t count;
    OK(taut_body_get_contacts(world, ball, &contact, 1, &count));
    CHECK(count == 1 && contact.point_count == 1);
    NEAR(contact.normal.z, SAME(contact.bodies[0], ball) ? 1 : -1, 1e-6);
    NEAR(contact.points[0].force.z * contact.normal.z, GRAVITY, 0.05);

    OK(taut_body_apply_impulse(world, ball, VEC(0, 0, 2)));
    CHECK(run_until(world, TAUT_EVENT_KIND_CONTACT_ENDED).body.bits == 0);
    OK(taut_world_get_contacts(world, NULL, 0, &count));
    CHECK(count == 0);
    taut_world_destroy(world);
}

static void a_weak_weld_breaks_and_says_what_it_held(void) {
    TautWorld *world = world_with_ground();
    TautBodyId ball = add_ball(world, POINT(0, 0, 5));
    TautJointDef def = taut_default_joint_def(TAUT_JOINT_KIND_WELD, taut_world_body(), ball, POINT(0, 0, 5));
    def.break_force = 5;
    def.user_data = 3;
    TautJointId weld;
    OK(taut_joint_add(world, &def, &weld));
    CHECK(SAME(run_until(world, TAUT_EVENT_KIND_JOINT_BROKE).joint, weld));
    TautBrokenJoint broken;
    size_t count;
    OK(taut_world_get_broken_joints(world, &broken, 1, &count));
    CHECK(count == 1 && SAME(broken.joint, weld) && SAME(broken.bodies[1], ball) && broken.user_data == 3);
    taut_world_destroy(world);
}

typedef struct {
    TautWorld *world;
    TautBodyId ghost, parcel;
} Belt;

static bool carry_all_but_the_ghost(const TautWorld *world, const TautContact *contact, TautContactEdit *edit,
                                    void *context) {
    Belt *belt = context;
    bool ground_is_first = SAME(contact->bodies[0], taut_world_body());
    TautBodyId body = contact->bodies[ground_is_first];
    CHECK(!state_of(world, body).asleep);
    FAILS(taut_body_remove(belt->world, body), BUSY, "callback");
    FAILS(taut_contact_set_restitution(edit, 2), INVALID, "restitution");
    OK(taut_contact_set_friction(edit, 0.1f));
    OK(taut_contact_set_surface_velocity(edit, VEC(ground_is_first ? -5 : 5, 0, 0)));
    return !SAME(body, belt->ghost);
}

static void a_callback_vetoes_one_contact_and_makes_another_a_belt(void) {
    TautWorld *world = world_with_ground();
    Belt belt = {world, add_ball(world, POINT(0, 5, 0.5)), add_body(world, POINT(0, 0, 0.5), taut_box(VEC(1, 1, 1)))};
    OK(taut_collider_set_editable_contacts(world, collider_of(world, taut_world_body()), true));
    for (int step = 0; step < 60; step++) OK(taut_world_step_with(world, DT, carry_all_but_the_ghost, &belt));
    CHECK(state_of(world, belt.ghost).pose.position.z < -4);
    NEAR(state_of(world, belt.parcel).linear_velocity.x, 0.1 * GRAVITY, 0.02);
    taut_world_destroy(world);
}

void test_events(void) {
    a_ball_falls_through_a_sensor_lands_and_sleeps();
    a_weak_weld_breaks_and_says_what_it_held();
    a_callback_vetoes_one_contact_and_makes_another_a_belt();
}
