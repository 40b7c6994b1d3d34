#include "support.h"

#include <pthread.h>

static void null_pointers_are_errors(void) {
    TautWorld *world = world_with_ground();
    size_t count;
    FAILS(taut_world_step(NULL, DT), INVALID, "taut_world_step: world is null; give a valid pointer");
    FAILS(taut_world_create(NULL, NULL), INVALID, "taut_world_create: the place for the result is null");
    FAILS(taut_body_add(world, NULL, NULL), INVALID, "taut_body_add: def is null");
    FAILS(taut_world_get_hash(world, NULL), INVALID, "null");
    FAILS(taut_world_get_poses(world, NULL, 4, &count), INVALID, "a capacity of 0");
    FAILS(taut_world_draw(world, ~0u, NULL, NULL), INVALID, "draw is null");
    FAILS(taut_world_restore(world, NULL), INVALID, "snapshot is null");
    FAILS(taut_character_jump(NULL, 1), INVALID, "character is null");
    FAILS(taut_hair_update(NULL, DT), INVALID, "hair is null");
    taut_world_destroy(world);
    taut_world_destroy(NULL);
    taut_shape_destroy(NULL);
    taut_bytes_destroy(NULL);
}

static void stale_zero_and_foreign_ids_are_errors(void) {
    TautWorld *world = weightless_world();
    TautBodyId old = add_ball(world, POINT(0, 0, 0));
    TautColliderId collider = collider_of(world, old);
    OK(taut_body_remove(world, old));
    TautBodyId heir = add_ball(world, POINT(0, 0, 0));
    CHECK((uint32_t)heir.bits == (uint32_t)old.bits);
    FAILS(taut_body_wake(world, old), GONE, "taut_body_wake: body 1 is gone");
    FAILS(taut_collider_remove(world, collider), GONE, "is gone");
    FAILS(taut_body_wake(world, (TautBodyId){0}), INVALID, "the body's id is zero");
    FAILS(taut_joint_remove(world, (TautJointId){UINT64_MAX}), GONE, "is gone");
    bool exists;
    OK(taut_body_exists(world, old, &exists));
    CHECK(!exists);
    OK(taut_body_exists(world, heir, &exists));
    CHECK(exists);

    TautWorld *tagged;
    TautSettings settings = taut_default_settings();
    settings.id_tag = 7;
    OK(taut_world_create(&settings, &tagged));
    add_ball(tagged, POINT(0, 0, 0));
    FAILS(taut_body_wake(tagged, old), GONE, "another world");
    taut_world_destroy(tagged);
    taut_world_destroy(world);
}

static void bad_definitions_add_nothing(void) {
    TautWorld *world = weightless_world();
    TautBodyDef def = taut_default_body_def();
    def.kind = 3;
    FAILS(taut_body_add(world, &def, NULL), INVALID, "kind is 3; give a TautBodyKind, from 0 to 2");
    def.kind = -1;
    FAILS(taut_body_add(world, &def, NULL), INVALID, "kind is -1");
    memset(&def, 0, sizeof def);
    FAILS(taut_body_add(world, &def, NULL), INVALID, "not initialised; start from taut_default_body_def()");
    def = taut_default_body_def();
    def.reserved[0] = 1;
    FAILS(taut_body_add(world, &def, NULL), INVALID, "a field that this release lacks");
    def = taut_default_body_def();
    def.position.y = NAN;
    FAILS(taut_body_add(world, &def, NULL), INVALID, "position is");
    FAILS(taut_collider_add(world, taut_world_body(), taut_sphere(-0.5f), NULL, NULL), INVALID, "sphere radius is -0.5 m");
    size_t count;
    OK(taut_world_get_poses(world, NULL, 0, &count));
    CHECK(count == 0);

    TautShape shape;
    FAILS(taut_shape_create_hull(TETRAHEDRON.vertices, (size_t)-4, 0, &shape), INVALID, "the count of points");
    FAILS(taut_collider_add(world, taut_world_body(), shape, NULL, NULL), INVALID, "the shape's data is null");
    taut_shape_destroy(&shape);
    TautWorld *refused = world;
    TautSettings settings = taut_default_settings();
    settings.substeps = 0;
    FAILS(taut_world_create(&settings, &refused), INVALID, "substeps");
    CHECK(refused == NULL);
    taut_world_destroy(world);
}

static void *fail_elsewhere(void *unused) {
    CHECK(*taut_last_error() == '\0');
    FAILS(taut_hair_reset(NULL), INVALID, "taut_hair_reset");
    return unused;
}

static void each_thread_has_its_own_message(void) {
    FAILS(taut_world_step(NULL, DT), INVALID, "taut_world_step");
    const char *message = taut_last_error();
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, fail_elsewhere, NULL) == 0 && pthread_join(thread, NULL) == 0);
    CHECK(strstr(message, "taut_world_step") == message);
}

static void count_error(TautStatus status, const char *message, void *count) {
    CHECK(status == TAUT_STATUS_INVALID && strcmp(message, taut_last_error()) == 0);
    ++*(int *)count;
}

static void the_handler_hears_each_error_until_it_is_removed(void) {
    int count = 0;
    taut_set_error_handler(count_error, &count);
    taut_world_step(NULL, DT);
    taut_set_error_handler(NULL, NULL);
    taut_world_step(NULL, DT);
    CHECK(count == 1);
}

void test_errors(void) {
    null_pointers_are_errors();
    stale_zero_and_foreign_ids_are_errors();
    bad_definitions_add_nothing();
    each_thread_has_its_own_message();
    the_handler_hears_each_error_until_it_is_removed();
}
