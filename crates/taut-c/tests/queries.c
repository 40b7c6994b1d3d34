#include "support.h"

static const TautRay ALONG_X = {{0, 0, 0}, {2, 0, 0}, 100};

static float distance_seen(const TautWorld *world, const TautQueryFilter *filter) {
    TautHit hit;
    bool hits;
    OK(taut_world_cast_ray(world, ALONG_X, filter, &hit));
    OK(taut_world_ray_hits_any(world, ALONG_X, filter, &hits));
    CHECK(hits == hit.found);
    return hit.found ? hit.distance : INFINITY;
}

static bool is_far(TautColliderId collider, void *world) {
    TautColliderState state;
    OK(taut_collider_get_state(world, collider, &state));
    return state.pose.position.x > 5;
}

static bool no_piece(TautColliderId collider, uint32_t piece, void *context) {
    (void)collider, (void)piece, (void)context;
    return false;
}

static void each_part_of_a_filter_narrows_a_ray(TautWorld *world, const TautBodyId balls[3]) {
    TautQueryFilter filter = taut_default_query_filter();
    NEAR(distance_seen(world, &filter), 1.5, 1e-6);
    filter.without = balls;
    filter.without_count = 1;
    NEAR(distance_seen(world, &filter), 3.5, 1e-6);
    filter = taut_default_query_filter();
    filter.test = is_far;
    filter.context = world;
    NEAR(distance_seen(world, &filter), 5.5, 1e-6);
    filter.piece_test = no_piece;
    CHECK(isinf(distance_seen(world, &filter)));

    OK(taut_collider_set_sensor(world, collider_of(world, balls[0]), true));
    OK(taut_collider_set_filter(world, collider_of(world, balls[1]), (TautFilter){1, 1, false}));
    OK(taut_body_set_kind(world, balls[2], TAUT_BODY_KIND_FIXED));
    filter = taut_default_query_filter();
    filter.touching = &(TautFilter){2, ~0u, false};
    NEAR(distance_seen(world, &filter), 5.5, 1e-6);
    filter = taut_default_query_filter();
    filter.layers = 2;
    filter.without_kind[TAUT_BODY_KIND_FIXED] = true;
    CHECK(isinf(distance_seen(world, &filter)));
    filter.sensors = true;
    NEAR(distance_seen(world, &filter), 1.5, 1e-6);
}

static void rays_find_balls_in_a_row(TautWorld *world, const TautBodyId balls[3]) {
    TautHit hits[3];
    size_t count;
    OK(taut_world_cast_ray_all(world, ALONG_X, NULL, hits, 3, &count));
    CHECK(count == 3 && SAME(hits[2].body, balls[2]) && SAME(hits[0].collider, collider_of(world, balls[0])));
    NEAR(hits[1].point.x, 3.5, 1e-6);
    NEAR(hits[1].normal.x, -1, 1e-6);

    TautRay rays[2] = {{{0, 0, 0}, {0, 1, 0}, 100}, ALONG_X};
    OK(taut_world_cast_rays(world, rays, 2, NULL, hits));
    CHECK(!hits[0].found && hits[1].found && SAME(hits[1].body, balls[0]));
    rays[1].direction.x = 0;
    FAILS(taut_world_cast_rays(world, rays, 2, NULL, hits), INVALID, "of ray 1");
}

static void shapes_and_points_find_them_too(const TautWorld *world, const TautBodyId balls[3]) {
    TautHit hit;
    size_t count;
    OK(taut_world_cast_shape(world, taut_box(VEC(1, 1, 1)), UNTURNED, ALONG_X, NULL, &hit));
    NEAR(hit.distance, 1, 1e-3);
    OK(taut_world_overlap_shape(world, taut_sphere(1), POSE(4.25, 0, 0), 0, NULL, &hit, 1, &count));
    CHECK(count == 1 && SAME(hit.body, balls[1]));
    NEAR(hit.distance, -1.25, 1e-5);
    OK(taut_world_overlap_shape(world, taut_sphere(1), POSE(4.25, 0, 0), 0.5f, NULL, NULL, 0, &count));
    CHECK(count == 2);
    OK(taut_world_closest_point(world, POINT(6, 3, 0), INFINITY, NULL, &hit));
    NEAR(hit.distance, 2.5, 1e-5);

    TautColliderId near;
    OK(taut_world_overlap_bounds(world, (TautBounds){{6, -1, -1}, {9, 1, 1}}, NULL, &near, 1, &count));
    CHECK(count == 1 && SAME(near, collider_of(world, balls[2])));
}

void test_queries(void) {
    TautWorld *world = weightless_world();
    TautBodyId balls[3];
    for (int index = 0; index < 3; index++) balls[index] = add_ball(world, POINT(2 + 2 * index, 0, 0));
    rays_find_balls_in_a_row(world, balls);
    shapes_and_points_find_them_too(world, balls);
    each_part_of_a_filter_narrows_a_ray(world, balls);
    taut_world_destroy(world);
}
