// A ball on a rope swings into a crate.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <taut.h>

static void stop(TautStatus status, const char *message, void *context) {
    (void)context;
    fprintf(stderr, "%s\n", message);
    exit((int)status);
}

static TautBodyId add(TautWorld *world, TautPoint position, TautShape shape, float density) {
    TautBodyId body;
    TautBodyDef def = taut_default_body_def();
    def.position = position;
    taut_body_add(world, &def, &body);

    TautColliderDef collider = taut_default_collider_def();
    collider.density = density;
    taut_collider_add(world, body, shape, &collider, NULL);
    return body;
}

int main(void) {
    taut_set_error_handler(stop, NULL); // in place of checking each call's status

    TautWorld *world;
    taut_world_create(NULL, &world); // z is up; metres, kilograms, seconds
    taut_collider_add(world, taut_world_body(), taut_plane(), NULL, NULL);
    TautBodyId crate = add(world, (TautPoint){0, 0, 0.5}, taut_box((TautVec3){1, 1, 1}), 100);
    TautBodyId ball = add(world, (TautPoint){-3, 0, 3.5}, taut_sphere(0.3f), 7800);

    TautJointDef rope = taut_default_joint_def(TAUT_JOINT_KIND_ROPE, taut_world_body(), ball, (TautPoint){0, 0, 3.5});
    rope.anchors[1].x = -3;
    rope.length = 3;
    taut_joint_add(world, &rope, NULL);

    for (int step = 0; step < 240; step++) {
        taut_world_step(world, 1.0 / 60);
    }

    TautBodyState state;
    uint64_t hash;
    taut_body_get_state(world, crate, &state);
    taut_world_get_hash(world, &hash);
    printf("the crate slid %.2f m\nhash %016" PRIx64 "\n", state.pose.position.x, hash);
    taut_world_destroy(world);
    return 0;
}
