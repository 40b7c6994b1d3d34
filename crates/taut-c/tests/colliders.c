#include "support.h"

#define PI 3.14159265358979

// Passes a shape through a collider, and frees it.
static void check_shape(TautShape shape, TautShapeKind kind, double wanted) {
    TautWorld *world = weightless_world();
    TautColliderId collider;
    double volume;
    OK(taut_collider_add(world, taut_world_body(), shape, NULL, &collider));
    taut_shape_destroy(&shape);
    OK(taut_collider_get_shape(world, collider, &shape));
    taut_world_destroy(world);
    OK(taut_shape_get_volume(shape, &volume));
    CHECK(shape.kind == kind);
    NEAR(volume, wanted, 1e-5);
    taut_shape_destroy(&shape);
}

static void each_shape_has_its_volume(void) {
    check_shape(taut_sphere(1), TAUT_SHAPE_KIND_SPHERE, 4 * PI / 3);
    check_shape(taut_box(VEC(1, 2, 3)), TAUT_SHAPE_KIND_BOX, 6);
    check_shape(taut_capsule(1, 2), TAUT_SHAPE_KIND_CAPSULE, 10 * PI / 3);
    check_shape(taut_cylinder(1, 2), TAUT_SHAPE_KIND_CYLINDER, 2 * PI);
    check_shape(taut_cone(1, 3), TAUT_SHAPE_KIND_CONE, PI);
    check_shape(taut_ellipsoid(VEC(1, 2, 3)), TAUT_SHAPE_KIND_ELLIPSOID, 8 * PI);
    check_shape(taut_plane(), TAUT_SHAPE_KIND_PLANE, 0);

    TautShape shape;
    OK(taut_shape_create_triangle(VEC(0, 0, 0), VEC(1, 0, 0), VEC(0, 1, 0), &shape));
    check_shape(shape, TAUT_SHAPE_KIND_TRIANGLE, 0);
    OK(taut_shape_create_mesh(TETRAHEDRON, &shape));
    check_shape(shape, TAUT_SHAPE_KIND_MESH, 1.0 / 6);
    OK(taut_shape_create_from_file("data/tetrahedron.obj", true, &shape));
    check_shape(shape, TAUT_SHAPE_KIND_HULL, 1.0 / 6);
    FAILS(taut_shape_create_from_file("data/missing.obj", false, &shape), FILE, "missing.obj");

    TautPart parts[2] = {{taut_box(VEC(1, 1, 1)), POSE(0, 0, 0)}, {taut_plane(), POSE(3, 0, 0)}};
    OK(taut_shape_create_hull(TETRAHEDRON.vertices, 4, 0, &parts[1].shape));
    OK(taut_shape_create_compound(parts, 2, &shape));
    check_shape(shape, TAUT_SHAPE_KIND_COMPOUND, 7.0 / 6);
    OK(taut_shape_create_scaled(parts[1].shape, VEC(1, 2, 3), &shape));
    check_shape(shape, TAUT_SHAPE_KIND_HULL, 1);
    taut_shape_destroy(&parts[1].shape);
    FAILS(taut_shape_create_compound(parts, 2, &shape), INVALID, "data of part 1 is null");
}

// It is NaN over a hole.
static double height_at(const TautWorld *world, double x, double y) {
    TautHit hit;
    OK(taut_world_cast_ray(world, (TautRay){{x, y, 100}, {0, 0, -1}, INFINITY}, NULL, &hit));
    return hit.found ? hit.point.z : NAN;
}

static void terrain_is_raised_and_holed(void) {
    TautWorld *world = weightless_world();
    const float heights[] = {0, 1, 2, 10, 11, 12};
    TautShape field, raised, holed;
    TautColliderId terrain;
    OK(taut_shape_create_height_field(heights, 3, 2, 4, 2, &field));
    OK(taut_collider_add(world, taut_world_body(), field, NULL, &terrain));
    NEAR(height_at(world, 1, 0.5), 1.5 + 7.5, 1e-4);

    OK(taut_shape_create_with_heights(field, 1, 0, (float[]){20, 20, 20, 20}, 2, 2, &raised));
    OK(taut_shape_create_with_holes(raised, (size_t[]){0, 0}, 1, &holed));
    OK(taut_collider_set_shape(world, terrain, holed));
    NEAR(height_at(world, 1, 0.5), 20, 1e-4);
    CHECK(isnan(height_at(world, -1, 0.5)));
    taut_shape_destroy(&field);
    taut_shape_destroy(&raised);
    taut_shape_destroy(&holed);
    taut_world_destroy(world);
}

static TautColliderDef check_unusual(const TautWorld *world, TautColliderId collider) {
    TautColliderDef def;
    OK(taut_collider_get_def(world, collider, &def));
    CHECK(def.user_data == 7 && def.position.y == 2 && def.rotation.z == 1 && def.density == 5 && def.mass == TAUT_AUTO);
    CHECK(def.material.restitution == 0.5f && def.material.friction_combine == TAUT_COMBINE_MAX);
    CHECK(def.material.grain.x == 1 && def.material.grain_friction == 0.25f);
    CHECK(def.filter.member_of == 1 && def.filter.collides_with == 2 && def.filter.either_way);
    CHECK(def.sensor && def.detect_sensors && def.detect_fixed && def.report_contacts && def.editable_contacts);
    CHECK(!def.enabled);
    return def;
}

static void what_the_setters_change_makes_a_definition_of_a_twin(void) {
    TautWorld *world = weightless_world();
    TautBodyId body = add_ball(world, POINT(10, 0, 0));
    TautColliderId collider = collider_of(world, body);
    TautMaterial material = taut_default_material();
    material.restitution = 0.5f;
    material.friction_combine = TAUT_COMBINE_MAX;
    material.grain.x = 1;
    material.grain_friction = 0.25f;
    OK(taut_collider_set_material(world, collider, &material));
    OK(taut_collider_set_user_data(world, collider, 7));
    OK(taut_collider_set_pose(world, collider, VEC(0, 2, 0), (TautQuat){0, 0, 0, 1}));
    OK(taut_collider_set_density(world, collider, 5));
    OK(taut_collider_set_filter(world, collider, (TautFilter){1, 2, true}));
    OK(taut_collider_set_sensor(world, collider, true));
    OK(taut_collider_set_detect_sensors(world, collider, true));
    OK(taut_collider_set_detect_fixed(world, collider, true));
    OK(taut_collider_set_report_contacts(world, collider, true));
    OK(taut_collider_set_editable_contacts(world, collider, true));
    OK(taut_collider_set_enabled(world, collider, false));
    TautColliderDef def = check_unusual(world, collider);
    TautColliderId twin;
    OK(taut_collider_add(world, body, taut_sphere(1), &def, &twin));
    check_unusual(world, twin);
    def.axis.x = 1;
    FAILS(taut_collider_add(world, body, taut_sphere(1), &def, NULL), INVALID, "set only one of them");

    TautColliderState state;
    OK(taut_collider_get_state(world, twin, &state));
    CHECK(SAME(state.body, body) && state.user_data == 7);
    NEAR(state.pose.position.x, 10, 1e-6);
    NEAR(state.bounds.high.y, 3, 1e-6);
    bool exists;
    OK(taut_collider_remove(world, twin));
    OK(taut_collider_exists(world, twin, &exists));
    CHECK(!exists);
    taut_world_destroy(world);
}

static void only_the_slippery_part_of_a_y_up_floor_lets_a_puck_glide(void) {
    TautWorld *world = weightless_world();
    OK(taut_world_set_gravity(world, VEC(0, -GRAVITY, 0)));
    TautPart lanes[2] = {{taut_box(VEC(4, 20, 1)), POSE(-2, 0, -0.5)}, {taut_box(VEC(4, 20, 1)), POSE(2, 0, -0.5)}};
    TautShape shape;
    TautColliderId floor;
    TautColliderDef def = taut_default_collider_def();
    def.axis.y = 1;
    OK(taut_shape_create_compound(lanes, 2, &shape));
    OK(taut_collider_add(world, taut_world_body(), shape, &def, &floor));
    taut_shape_destroy(&shape);
    TautMaterial materials[2] = {taut_default_material(), taut_default_material()};
    materials[1].friction = 0;
    materials[1].friction_combine = TAUT_COMBINE_MIN;
    OK(taut_collider_set_piece_materials(world, floor, materials, 2, (uint8_t[]){0, 1}, 2));

    for (int lane = 0; lane < 2; lane++) {
        TautBodyId puck = add_body(world, POINT(4 * lane - 2, 0.1, 0), taut_box(VEC(1, 0.2f, 1)));
        OK(taut_body_set_linear_velocity(world, puck, VEC(0, 0, 1)));
        run(world, 30);
        NEAR(state_of(world, puck).linear_velocity.z, lane, 1e-3);
    }
    taut_world_destroy(world);
}

void test_colliders(void) {
    each_shape_has_its_volume();
    terrain_is_raised_and_holed();
    what_the_setters_change_makes_a_definition_of_a_twin();
    only_the_slippery_part_of_a_y_up_floor_lets_a_puck_glide();
}
