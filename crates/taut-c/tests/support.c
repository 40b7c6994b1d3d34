#include "support.h"

#include <stdio.h>
#include <stdlib.h>

static const TautVec3 CORNERS[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
static const uint32_t FACES[] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
const TautMesh TETRAHEDRON = {CORNERS, 4, FACES, 4};

void check(bool holds, const char *file, int line, const char *claim) {
    if (!holds) {
        fprintf(stderr, "%s:%d: failed: %s\n", file, line, claim);
        exit(1);
    }
}

void check_near(double value, double wanted, double within, const char *file, int line) {
    char claim[100];
    snprintf(claim, sizeof claim, "%.9g is within %g of %.9g", value, within, wanted);
    check(fabs(value - wanted) <= within, file, line, claim);
}

void check_status(TautStatus status, TautStatus wanted, const char *words, const char *file, int line) {
    if (status == wanted && strstr(taut_last_error(), words)) return;
    fprintf(stderr, "the status is %u, and the last error \"%s\"\n", (unsigned)status, taut_last_error());
    check(false, file, line, wanted ? words : "it works");
}

TautWorld *weightless_world(void) {
    TautWorld *world;
    OK(taut_world_create(NULL, &world));
    OK(taut_world_set_gravity(world, VEC(0, 0, 0)));
    return world;
}

TautWorld *world_with_ground(void) {
    TautWorld *world;
    OK(taut_world_create(NULL, &world));
    OK(taut_collider_add(world, taut_world_body(), taut_plane(), NULL, NULL));
    return world;
}

TautBodyId add_body(TautWorld *world, TautPoint position, TautShape shape) {
    TautBodyId body;
    TautBodyDef def = taut_default_body_def();
    def.position = position;
    OK(taut_body_add(world, &def, &body));
    TautColliderDef collider = taut_default_collider_def();
    collider.mass = 1;
    OK(taut_collider_add(world, body, shape, &collider, NULL));
    return body;
}

TautBodyId add_ball(TautWorld *world, TautPoint position) { return add_body(world, position, taut_sphere(0.5f)); }

TautColliderId collider_of(const TautWorld *world, TautBodyId body) {
    TautColliderId collider;
    size_t count;
    OK(taut_body_get_colliders(world, body, &collider, 1, &count));
    CHECK(count == 1);
    return collider;
}

TautBodyState state_of(const TautWorld *world, TautBodyId body) {
    TautBodyState state;
    OK(taut_body_get_state(world, body, &state));
    return state;
}

uint64_t hash_of(const TautWorld *world) {
    uint64_t hash;
    OK(taut_world_get_hash(world, &hash));
    return hash;
}

void run(TautWorld *world, int steps) {
    for (int step = 0; step < steps; step++) OK(taut_world_step(world, DT));
}

int main(void) {
    test_layout();
    test_errors();
    test_worlds();
    test_bodies();
    test_colliders();
    test_joints();
    test_queries();
    test_events();
    test_characters();
    test_vehicles();
    test_scenes();
    test_hair();
    printf("the tests of taut %s's C API pass\n", taut_version());
    return 0;
}
