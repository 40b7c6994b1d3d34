#include "support.h"

static TautCharacterState walk(TautCharacter *hero, TautWorld *world, float speed, int steps) {
    for (int step = 0; step < steps; step++) {
        run(world, 1);
        OK(taut_character_update(hero, world, VEC(speed, 0, 0), DT));
    }
    TautCharacterState state;
    OK(taut_character_get_state(hero, &state));
    return state;
}

static bool set_height(TautCharacter *hero, TautWorld *world, float height) {
    TautCharacterDef def;
    bool fits;
    OK(taut_character_get_def(hero, &def));
    def.height = height;
    OK(taut_character_set_def(hero, world, &def, &fits));
    return fits;
}

static void a_beam_stops_it_until_it_crouches(TautCharacter *hero, TautWorld *world) {
    TautColliderId beam;
    TautColliderDef def = taut_default_collider_def();
    def.position = VEC(3, 0, 1.7f);
    OK(taut_collider_add(world, taut_world_body(), taut_box(VEC(2, 9, 1)), &def, &beam));
    TautCharacterState state = walk(hero, world, 2, 90);
    CHECK(state.ground.found && !state.crusher.found && SAME(state.collider, collider_of(world, state.body)));
    NEAR(state.position.x, 1.7, 0.02);
    TautHit bump;
    size_t count;
    OK(taut_character_get_bumps(hero, &bump, 1, &count));
    CHECK(count >= 1 && SAME(bump.collider, beam));

    CHECK(set_height(hero, world, 1));
    NEAR(walk(hero, world, 2, 30).position.x, 2.7, 0.02);
    CHECK(!set_height(hero, world, 1.8f));
}

static void it_jumps_is_knocked_and_flies(TautCharacter *hero, TautWorld *world) {
    OK(taut_character_set_position(hero, world, POINT(-10, 0, 0)));
    walk(hero, world, 0, 2);
    OK(taut_character_jump(hero, GRAVITY / 2));
    OK(taut_character_knock(hero, VEC(0, 2, 0)));
    TautCharacterState state = walk(hero, world, 0, 30);
    CHECK(!state.ground.found);
    NEAR(state.position.z, GRAVITY / 8, 0.06);
    NEAR(state.position.y, 1, 0.05);
    OK(taut_character_update_free(hero, world, VEC(0, 0, 60), DT));
    NEAR(walk(hero, world, 0, 0).position.z, state.position.z + 1, 1e-3);
}

static void its_clone_and_its_bytes_go_on_alike(TautCharacter *hero, TautWorld *world) {
    TautCharacter *copies[2];
    TautSnapshot *snapshot;
    TautBytes bytes;
    OK(taut_snapshot_create(world, &snapshot));
    OK(taut_character_clone(hero, &copies[0]));
    OK(taut_character_to_bytes(hero, &bytes));
    OK(taut_character_create_from_bytes(bytes.data, bytes.size, &copies[1]));
    double height = walk(hero, world, 1, 5).position.z;
    for (int index = 0; index < 2; index++) {
        OK(taut_world_restore(world, snapshot));
        CHECK(walk(copies[index], world, 1, 5).position.z == height);
        taut_character_destroy(copies[index]);
    }
    taut_bytes_destroy(&bytes);
    taut_snapshot_destroy(snapshot);
}

void test_characters(void) {
    TautWorld *world = world_with_ground();
    TautCharacter *hero;
    TautCharacterDef def = taut_default_character_def(1.8f, 0.3f);
    OK(taut_character_create(world, &def, &hero));
    a_beam_stops_it_until_it_crouches(hero, world);
    it_jumps_is_knocked_and_flies(hero, world);
    its_clone_and_its_bytes_go_on_alike(hero, world);
    taut_character_destroy(hero);
    taut_world_destroy(world);
}
