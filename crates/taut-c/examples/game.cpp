// A character with long hair walks through a stack of crates, on the game's own threads. Then the game rolls back, and
// plays it again to the bit.
#include <taut.h>

#include <cstdio>
#include <memory>
#include <stdexcept>
#include <thread>
#include <vector>

namespace {

constexpr double dt = 1.0 / 60;

void check(TautStatus status) {
    if (status != TAUT_STATUS_OK) throw std::runtime_error(taut_last_error());
}

struct Destroy {
    void operator()(TautWorld *world) const { taut_world_destroy(world); }
    void operator()(TautSnapshot *snapshot) const { taut_snapshot_destroy(snapshot); }
    void operator()(TautCharacter *character) const { taut_character_destroy(character); }
    void operator()(TautGroom *groom) const { taut_groom_destroy(groom); }
    void operator()(TautHair *hair) const { taut_hair_destroy(hair); }
};

template <class T> using Owned = std::unique_ptr<T, Destroy>;

// Calls a function whose last argument receives a new object.
template <class T, class Create, class... Arguments> Owned<T> make(Create create, Arguments... arguments) {
    T *object;
    check(create(arguments..., &object));
    return Owned<T>(object);
}

// Use your job system here. Starting threads is too slow for a real game.
void run_jobs(TautJob job, void *data, uint32_t count, void *) noexcept {
    std::vector<std::thread> threads;
    for (uint32_t index = 1; index < count; index++) threads.emplace_back(job, data);
    job(data);
    for (std::thread &thread : threads) thread.join();
}

void build_level(TautWorld *world) {
    check(taut_collider_add(world, taut_world_body(), taut_plane(), nullptr, nullptr));
    TautBodyDef body = taut_default_body_def();
    TautColliderDef collider = taut_default_collider_def();
    collider.mass = 2;
    collider.report_contacts = true;
    for (int row = 0; row < 4; row++) {
        for (int column = 0; column < 5; column++) {
            TautBodyId crate;
            body.position = {2, 0.42 * (column - 2), 0.2 + 0.4 * row};
            check(taut_body_add(world, &body, &crate));
            check(taut_collider_add(world, crate, taut_box({0.4f, 0.4f, 0.4f}), &collider, nullptr));
        }
    }
}

Owned<TautHair> grow_hair(TautPose head) {
    auto hair = make<TautHair>(taut_hair_create, 1u);
    check(taut_hair_set_down(hair.get(), {0, 0, -1}));
    check(taut_hair_teleport(hair.get(), head));

    TautGrowth growth = taut_default_growth(0.1, 200, 0.3);
    growth.crown = {-0.7f, 0, 1};
    growth.spread = 1.2;
    growth.comb = {0, 0, -30};
    TautGroomDef def = taut_default_groom_def();
    def.recipe = "long";
    check(taut_hair_add_groom(hair.get(), make<TautGroom>(taut_groom_create_grown, &growth).get(), &def, nullptr));

    TautHairColliderDef skull = taut_default_hair_collider_def();
    skull.worn = true;
    check(taut_hair_add_collider(hair.get(), taut_sphere(0.1f), &skull, nullptr));
    return hair;
}

TautPose head_of(const TautCharacter *hero) {
    TautCharacterState state;
    check(taut_character_get_state(hero, &state));
    return {{state.position.x, state.position.y, state.position.z + 1.7}, {1, 0, 0, 0}};
}

std::vector<TautEvent> events_of(const TautWorld *world) {
    size_t count;
    check(taut_world_get_events(world, nullptr, 0, &count));
    std::vector<TautEvent> events(count);
    check(taut_world_get_events(world, events.data(), events.size(), &count));
    return events;
}

uint64_t play(TautWorld *world, TautCharacter *hero) {
    auto hair = grow_hair(head_of(hero));
    int thuds = 0;
    for (int frame = 0; frame < 150; frame++) {
        check(taut_world_step(world, dt));
        check(taut_character_update(hero, world, {2, 0, 0}, dt));
        for (const TautEvent &event : events_of(world)) thuds += event.kind == TAUT_EVENT_KIND_CONTACT_BEGAN;
        check(taut_hair_set_pose(hair.get(), head_of(hero)));
        check(taut_hair_update(hair.get(), dt));
    }

    TautDrawing drawing;
    uint64_t hash;
    check(taut_hair_draw(hair.get(), 0, {0, 0, 0}, &drawing));
    check(taut_world_get_hash(world, &hash));
    std::printf("walked %.2f m, with %d thuds and %zu points of hair\n", head_of(hero).position.x, thuds,
                drawing.point_count);
    return hash;
}

} // namespace

int main() try {
    auto world = make<TautWorld>(taut_world_create, nullptr);
    check(taut_world_set_executor(world.get(), 2, run_jobs, nullptr));
    build_level(world.get());
    TautCharacterDef def = taut_default_character_def(1.8f, 0.3f);
    auto hero = make<TautCharacter>(taut_character_create, world.get(), &def);

    auto start = make<TautSnapshot>(taut_snapshot_create, world.get());
    auto hero_at_start = make<TautCharacter>(taut_character_clone, hero.get());
    uint64_t first = play(world.get(), hero.get());

    check(taut_world_restore(world.get(), start.get()));
    if (play(world.get(), hero_at_start.get()) != first) throw std::runtime_error("the replay went differently");
    std::puts("the replay has the same bits");
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
