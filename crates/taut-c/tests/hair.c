#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define POINTS 8
#define LENGTH 0.7

static const char *const BONES[] = {"jaw"};
static const TautBoneWeights ON_JAW = {{0, 0, 0, 0}, {1, 0, 0, 0}};

static TautVec3 point_along_x(int index) { return VEC(0.1f * index, 0, 0); }

// One limp strand that starts out level.
static TautHair *limp_strand(const TautSkin *skin) {
    TautVec3 points[POINTS];
    for (int index = 0; index < POINTS; index++) points[index] = point_along_x(index);
    TautGroom *groom;
    TautHair *hair;
    OK(taut_groom_create(&groom));
    OK(taut_groom_add_strand(groom, points, POINTS, 1));
    OK(taut_groom_set_skin(groom, skin));
    OK(taut_hair_create(1, &hair));
    OK(taut_hair_add_groom(hair, groom, NULL, NULL));
    taut_groom_destroy(groom);
    OK(taut_hair_set_setting(hair, 0, "stiffness", (double[]){0}, 1));
    OK(taut_hair_set_setting(hair, 0, "preload", (double[]){0}, 1));
    return hair;
}

static TautVec3 tip_after(TautHair *hair, int frames) {
    TautVec3 points[POINTS];
    size_t count;
    for (int frame = 0; frame < frames; frame++) OK(taut_hair_update(hair, DT));
    OK(taut_hair_get_guides(hair, 0, POINT(0, 0, 0), points, POINTS, &count));
    CHECK(count == POINTS);
    return points[POINTS - 1];
}

static void a_strand_hangs_from_its_head_and_its_bone(void) {
    TautHair *hair = limp_strand(&(TautSkin){BONES, 1, &ON_JAW, 1});
    TautHair *clone;
    int32_t bone;
    OK(taut_hair_find_bone(hair, "tail", &bone));
    FAILS(taut_hair_set_bone(hair, bone, POSE(0, 0, 0)), INVALID, "bone is -1");
    OK(taut_hair_find_bone(hair, "jaw", &bone));
    OK(taut_hair_set_bone(hair, bone, POSE(0, 0.25, 0)));
    OK(taut_hair_teleport(hair, POSE(5, 0, 0)));
    OK(taut_hair_set_pose(hair, POSE(5.1, 0, 0)));
    OK(taut_hair_set_down(hair, VEC(0, 0, -1)));
    OK(taut_hair_clone(hair, &clone));
    TautVec3 tip = tip_after(hair, 240);
    NEAR(tip.x, 5.1, 0.02);
    NEAR(tip.y, 0.25, 0.02);
    NEAR(tip.z, -LENGTH, 0.02);
    CHECK(tip_after(clone, 240).x == tip.x);
    OK(taut_hair_reset(hair));
    NEAR(tip_after(hair, 0).x, 5.1 + LENGTH, 1e-4);
    taut_hair_destroy(clone);
    taut_hair_destroy(hair);
}

static void a_shelf_holds_it_up_until_it_is_lowered_and_removed(void) {
    TautHair *hair = limp_strand(NULL);
    TautHairColliderId shelf;
    TautHairColliderDef def = taut_default_hair_collider_def();
    def.pose.position.y = -0.6;
    OK(taut_hair_add_collider(hair, taut_box(VEC(3, 1, 3)), &def, &shelf));
    NEAR(tip_after(hair, 120).y, -0.1, 0.01);
    OK(taut_hair_set_collider_pose(hair, shelf, POSE(0, -0.7, 0)));
    NEAR(tip_after(hair, 120).y, -0.2, 0.01);
    OK(taut_hair_remove_collider(hair, shelf));
    NEAR(tip_after(hair, 240).y, -LENGTH, 0.02);
    FAILS(taut_hair_remove_collider(hair, shelf), GONE, "hair collider 1 is gone");
    taut_hair_destroy(hair);
}

// The tetrahedron is turned so that its face at y = 0 is on top.
static void meshes_hold_it_up_too(void) {
    TautHairColliderDef def = taut_default_hair_collider_def();
    def.pose = (TautPose){{-0.02, -0.05, 0.1}, {0, 1, 0, 0}};
    def.num_cells_x = 24;
    for (int from_file = 0; from_file < 2; from_file++) {
        TautHair *hair = limp_strand(NULL);
        OK(from_file ? taut_hair_add_collider_from_file(hair, "data/tetrahedron.tfxmesh", &def, NULL)
                     : taut_hair_add_mesh_collider(hair, TETRAHEDRON, NULL, &def, NULL));
        NEAR(tip_after(hair, 30).y, -0.05, 0.04);
        taut_hair_destroy(hair);
    }
}

static void it_lies_on_the_ground_of_the_body_that_it_follows(void) {
    TautWorld *world = world_with_ground();
    TautBodyId head = add_body(world, POINT(2, 0, 0.3), taut_sphere(0.01f));
    TautHair *hair = limp_strand(NULL);
    for (int frame = 0; frame < 120; frame++) {
        OK(taut_hair_follow(hair, world, head, NULL));
        OK(taut_hair_update(hair, DT));
    }
    CHECK(tip_after(hair, 0).x > 2);
    NEAR(tip_after(hair, 0).z, 0, 0.01);
    taut_hair_destroy(hair);
    taut_world_destroy(world);
}

static void grown_hair_is_drawn_with_followers_and_thins_with_distance(void) {
    TautGroom *groom;
    TautHair *hair;
    TautGrowth growth = taut_default_growth(0.1, 16, 0.2);
    TautGroomDef def = taut_default_groom_def();
    def.recipe = "ponytail";
    def.model = TAUT_HAIR_MODEL_TRESSFX;
    uint32_t index = 9;
    OK(taut_groom_create_grown(&growth, &groom));
    OK(taut_hair_create(1, &hair));
    OK(taut_hair_add_groom(hair, groom, &def, &index));
    taut_groom_destroy(groom);

    double followers;
    size_t count;
    TautDrawing drawing;
    OK(taut_hair_get_setting(hair, index, "num_follow_hairs", &followers, 1, &count));
    OK(taut_hair_draw(hair, index, POINT(0, 0, 0), &drawing));
    CHECK(followers == 3 && drawing.strand_count == 64 && drawing.point_count == 64 * 16);
    CHECK(drawing.strands[63].guide == 15 && drawing.strands[63].point_count == 16);
    NEAR(hypot(hypot(drawing.points[0].x, drawing.points[0].y), drawing.points[0].z), 0.1, 1e-5);

    OK(taut_hair_set_setting(hair, index, "lod_enabled", (double[]){1}, 1));
    OK(taut_hair_set_view(hair, &POINT(50, 0, 0), true));
    OK(taut_hair_update(hair, DT));
    OK(taut_hair_draw(hair, index, POINT(0, 0, 0), &drawing));
    CHECK(drawing.strand_count == 32);
    FAILS(taut_hair_draw(hair, 1, POINT(0, 0, 0), &drawing), INVALID, "groom is 1; give an index below 1");
    FAILS(taut_hair_set_setting(hair, 0, "stifness", &followers, 1), INVALID, "did you mean `stiffness`?");
    taut_hair_destroy(hair);
}

static void check_one_strand(TautGroom *groom) {
    uint32_t points;
    size_t count;
    OK(taut_groom_get_point_counts(groom, &points, 1, &count));
    CHECK(count == 1 && points == POINTS);
    taut_groom_destroy(groom);
}

static void a_hair_file_is_read_from_memory_and_from_disk(void) {
    struct {
        uint32_t header[32];
        TautVec3 points[POINTS];
    } file = {.header = {0, 1, POINTS, 2, POINTS - 1}};
    memcpy(file.header, "HAIR", 4);
    for (int index = 0; index < POINTS; index++) file.points[index] = point_along_x(index);
    TautGroom *groom;
    FAILS(taut_groom_create_from_bytes((uint8_t *)&file, 140, "cut.hair", &groom), FILE, "cut.hair");
    OK(taut_groom_create_from_bytes((uint8_t *)&file, sizeof file, "one.hair", &groom));
    check_one_strand(groom);

    char path[4096];
    snprintf(path, sizeof path, "%s/taut-%ld.hair", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp", (long)getpid());
    FILE *stream = fopen(path, "wb");
    CHECK(stream && fwrite(&file, sizeof file, 1, stream) == 1 && fclose(stream) == 0);
    FAILS(taut_groom_create_from_file(path, "data/missing.tfxbone", &groom), FILE, "missing.tfxbone");
    OK(taut_groom_create_from_file(path, NULL, &groom));
    remove(path);
    check_one_strand(groom);
}

void test_hair(void) {
    a_strand_hangs_from_its_head_and_its_bone();
    a_shelf_holds_it_up_until_it_is_lowered_and_removed();
    meshes_hold_it_up_too();
    it_lies_on_the_ground_of_the_body_that_it_follows();
    grown_hair_is_drawn_with_followers_and_thins_with_distance();
    a_hair_file_is_read_from_memory_and_from_disk();
}
