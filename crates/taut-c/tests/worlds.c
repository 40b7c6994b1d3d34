#include "support.h"

#include <pthread.h>

static TautWorld *falling_cubes(int count) {
    TautWorld *world = world_with_ground();
    for (int index = 0; index < count; index++) {
        add_body(world, POINT(2 * (index % 20), 2 * (index / 20), 0.52), taut_box(VEC(1, 1, 1)));
    }
    return world;
}

static void settings_are_read_back_and_obeyed(void) {
    TautWorld *world = weightless_world();
    TautBodyId ball = add_ball(world, POINT(0, 0, 0));
    TautSettings settings;
    OK(taut_world_get_settings(world, &settings));
    settings.gravity.y = -2;
    settings.substeps = 6;
    settings.solver = TAUT_SOLVER_DIRECT;
    settings.joint_softness = (TautSoftness){20, 0.5f};
    OK(taut_world_set_settings(world, &settings));
    settings = taut_default_settings();
    OK(taut_world_get_settings(world, &settings));
    CHECK(settings.substeps == 6 && settings.solver == TAUT_SOLVER_DIRECT && settings.joint_softness.frequency == 20);
    run(world, 60);
    NEAR(state_of(world, ball).pose.position.y, -1, 1e-5);
    taut_world_destroy(world);
}

static void snapshots_bytes_and_clones_repeat_to_the_bit(void) {
    TautWorld *world = falling_cubes(3);
    TautWorld *clone;
    TautSnapshot *snapshot;
    TautBytes bytes;
    run(world, 2);
    OK(taut_snapshot_create(world, &snapshot));
    OK(taut_world_to_bytes(world, NULL, &bytes));
    OK(taut_world_clone(world, &clone));
    uint64_t before = hash_of(world);
    run(world, 10);
    uint64_t after = hash_of(world);
    CHECK(after != before);

    TautWorld *loaded = weightless_world();
    FAILS(taut_world_restore_bytes(loaded, NULL, bytes.data, bytes.size - 1), INVALID, "snapshot");
    OK(taut_world_restore_bytes(loaded, NULL, bytes.data, bytes.size));
    OK(taut_world_restore(world, snapshot));
    TautWorld *copies[] = {world, loaded, clone};
    for (int index = 0; index < 3; index++) {
        run(copies[index], 10);
        CHECK(hash_of(copies[index]) == after);
        taut_world_destroy(copies[index]);
    }
    taut_snapshot_destroy(snapshot);
    taut_bytes_destroy(&bytes);
    CHECK(bytes.data == NULL && bytes.size == 0);
}

static void a_save_can_leave_out_the_level(void) {
    static const float heights[50 * 50];
    TautWorld *world = weightless_world();
    TautShape terrain;
    OK(taut_world_set_gravity(world, VEC(0, 0, -1)));
    OK(taut_shape_create_height_field(heights, 50, 50, 100, 100, &terrain));
    OK(taut_collider_add(world, taut_world_body(), terrain, NULL, NULL));
    taut_shape_destroy(&terrain);
    TautSnapshot *level;
    TautBytes whole, small;
    OK(taut_snapshot_create(world, &level));
    TautBodyId ball = add_ball(world, POINT(9, 0, 5));
    OK(taut_world_to_bytes(world, NULL, &whole));
    OK(taut_world_to_bytes(world, level, &small));
    CHECK(small.size < whole.size / 2);
    run(world, 5);
    OK(taut_world_restore_bytes(world, level, small.data, small.size));
    CHECK(state_of(world, ball).pose.position.z == 5);
    taut_bytes_destroy(&whole);
    taut_bytes_destroy(&small);
    taut_snapshot_destroy(level);
    taut_world_destroy(world);
}

typedef struct {
    TautJob job;
    void *data;
} Work;

static void *do_work(void *work) {
    ((Work *)work)->job(((Work *)work)->data);
    return NULL;
}

static void run_on_two_threads(TautJob job, void *data, uint32_t count, void *stages) {
    Work work = {job, data};
    pthread_t thread;
    CHECK(count == 2 && pthread_create(&thread, NULL, do_work, &work) == 0);
    job(data);
    CHECK(pthread_join(thread, NULL) == 0);
    ++*(int *)stages;
}

static void lent_threads_give_the_same_bits(void) {
    TautWorld *own = falling_cubes(800);
    TautWorld *lent = falling_cubes(800);
    int stages = 0;
    FAILS(taut_world_set_executor(lent, 0, run_on_two_threads, &stages), INVALID, "threads is 0");
    OK(taut_world_set_executor(lent, 2, run_on_two_threads, &stages));
    run(own, 5);
    run(lent, 5);
    CHECK(stages > 0 && hash_of(own) == hash_of(lent));
    stages = 0;
    OK(taut_world_set_executor(lent, 0, NULL, NULL));
    run(lent, 1);
    CHECK(stages == 0);
    taut_world_destroy(own);
    taut_world_destroy(lent);
}

static void lists_stop_at_their_capacity_and_count_the_rest(void) {
    TautWorld *world = falling_cubes(3);
    TautBodyPose poses[3] = {0};
    size_t count;
    OK(taut_world_get_poses(world, poses, 2, &count));
    CHECK(count == 3 && poses[1].pose.position.x == 2 && poses[2].body.bits == 0);
    OK(taut_world_get_colliders(world, NULL, 0, &count));
    CHECK(count == 4);

    // The step in which they fall asleep is the last that lists them.
    do {
        run(world, 1);
        OK(taut_world_get_moved_poses(world, poses, 3, &count));
        CHECK(count == 3);
    } while (!state_of(world, poses[0].body).asleep);
    run(world, 1);
    OK(taut_world_get_moved_poses(world, poses, 3, &count));
    CHECK(count == 0);
    taut_world_destroy(world);
}

static void the_report_counts_bodies_and_islands(void) {
    TautWorld *world = falling_cubes(3);
    run(world, 10);
    TautStepReport report;
    TautIslandReport island;
    size_t count;
    OK(taut_world_get_report(world, &report));
    CHECK(report.awake_bodies == 3 && report.islands == 3 && report.constraints == 3 && report.over_budget == 0);
    CHECK(report.seconds > report.solve_seconds && report.solve_seconds > 0);
    OK(taut_world_get_islands(world, &island, 1, &count));
    CHECK(count == 3 && island.body_count == 1 && island.substeps >= 4 && !state_of(world, island.body).asleep);
    taut_world_destroy(world);
}

static double drawn_length;

static void draw_edge(TautPoint from, TautPoint to, TautLineKind kind, void *world) {
    CHECK(kind == TAUT_LINE_KIND_AWAKE);
    drawn_length += fabs(to.x - from.x) + fabs(to.y - from.y) + fabs(to.z - from.z);
    hash_of(world);
    FAILS(taut_world_step(world, DT), BUSY, "the world is in use");
}

static void a_cube_is_twelve_lines_and_cannot_change_while_it_is_drawn(void) {
    TautWorld *world = falling_cubes(1);
    OK(taut_world_draw(world, 1u << TAUT_LINE_KIND_AWAKE, draw_edge, world));
    NEAR(drawn_length, 12, 1e-5);
    taut_world_destroy(world);
}

void test_worlds(void) {
    settings_are_read_back_and_obeyed();
    snapshots_bytes_and_clones_repeat_to_the_bit();
    a_save_can_leave_out_the_level();
    lent_threads_give_the_same_bits();
    lists_stop_at_their_capacity_and_count_the_rest();
    the_report_counts_bodies_and_islands();
    a_cube_is_twelve_lines_and_cannot_change_while_it_is_drawn();
}
