// What the tests share. They run in this folder, and stop at the first failure.
#ifndef SUPPORT_H
#define SUPPORT_H

#include <math.h>
#include <string.h>
#include <taut.h>

#define DT (1.0 / 60)
#define GRAVITY 9.81
#define VEC(x, y, z) ((TautVec3){x, y, z})
#define POINT(x, y, z) ((TautPoint){x, y, z})
#define UNTURNED ((TautQuat){1, 0, 0, 0})
#define POSE(x, y, z) ((TautPose){{x, y, z}, {1, 0, 0, 0}})
#define SAME(a, b) ((a).bits == (b).bits)

#define CHECK(claim) check(claim, __FILE__, __LINE__, #claim)
#define NEAR(value, wanted, within) check_near(value, wanted, within, __FILE__, __LINE__)
#define OK(call) check_status(call, TAUT_STATUS_OK, "", __FILE__, __LINE__)
#define FAILS(call, status, words) check_status(call, TAUT_STATUS_##status, words, __FILE__, __LINE__)

void check(bool holds, const char *file, int line, const char *claim);
void check_near(double value, double wanted, double within, const char *file, int line);
void check_status(TautStatus status, TautStatus wanted, const char *words, const char *file, int line);

TautWorld *weightless_world(void);
TautWorld *world_with_ground(void);
// A dynamic body of 1 kg, with one collider.
TautBodyId add_body(TautWorld *world, TautPoint position, TautShape shape);
TautBodyId add_ball(TautWorld *world, TautPoint position);
TautColliderId collider_of(const TautWorld *world, TautBodyId body);
TautBodyState state_of(const TautWorld *world, TautBodyId body);
uint64_t hash_of(const TautWorld *world);
void run(TautWorld *world, int steps);

// A closed mesh, with its right angle at the origin and sides of 1 m there.
extern const TautMesh TETRAHEDRON;

void test_layout(void);
void test_errors(void);
void test_worlds(void);
void test_bodies(void);
void test_colliders(void);
void test_joints(void);
void test_queries(void);
void test_events(void);
void test_characters(void);
void test_vehicles(void);
void test_scenes(void);
void test_hair(void);

#endif
