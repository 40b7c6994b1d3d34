#include "support.h"

static const TautControls FULL_THROTTLE = {.throttle = 1};

static TautVehicleState drive(TautVehicle *car, TautWorld *world, TautControls controls, int steps) {
    for (int step = 0; step < steps; step++) {
        OK(taut_vehicle_update(car, world, controls, DT));
        run(world, 1);
    }
    TautVehicleState state;
    OK(taut_vehicle_get_state(car, world, &state));
    return state;
}

static void it_stands_level_on_its_weight(TautVehicle *car, TautWorld *world, TautBodyId chassis) {
    OK(taut_collider_set_mass(world, collider_of(world, chassis), 1200));
    OK(taut_vehicle_reset_springs(car, world));
    CHECK(SAME(drive(car, world, (TautControls){.brake = 1}, 20).chassis, chassis));
    TautWheel wheels[4];
    size_t count;
    OK(taut_vehicle_get_wheels(car, wheels, 4, &count));
    CHECK(count == 4 && wheels[3].ground.found);
    NEAR(wheels[3].load, 300 * GRAVITY, 10);
    NEAR(wheels[3].pose.position.z, -0.25, 0.005);
}

static void it_shifts_up_and_turns_left(TautVehicle *car, TautWorld *world) {
    TautVehicleState state = drive(car, world, FULL_THROTTLE, 360);
    CHECK(state.speed > 12 && state.gear >= 2 && state.engine_speed > 200);
    drive(car, world, (TautControls){.steering = 0.1f}, 30);
    CHECK(state_of(world, state.chassis).angular_velocity.z > 0.1);
}

static void its_clone_and_its_bytes_go_on_alike(TautVehicle *car, TautWorld *world) {
    TautVehicle *clone, *loaded;
    TautWorld *worlds[2];
    TautBytes bytes;
    OK(taut_vehicle_clone(car, &clone));
    OK(taut_vehicle_to_bytes(car, &bytes));
    OK(taut_vehicle_create_from_bytes(bytes.data, bytes.size, &loaded));
    OK(taut_world_clone(world, &worlds[0]));
    OK(taut_world_clone(world, &worlds[1]));
    float speed = drive(car, world, FULL_THROTTLE, 5).speed;
    CHECK(drive(clone, worlds[0], FULL_THROTTLE, 5).speed == speed);
    CHECK(drive(loaded, worlds[1], FULL_THROTTLE, 5).speed == speed);
    taut_bytes_destroy(&bytes);
    taut_vehicle_destroy(clone);
    taut_vehicle_destroy(loaded);
    taut_world_destroy(worlds[0]);
    taut_world_destroy(worlds[1]);
}

static void without_its_engine_single_wheels_brake_and_drive_it(TautVehicle *car, TautWorld *world, TautVehicleDef def) {
    const TautControls idle = {0};
    def.engine = NULL;
    OK(taut_vehicle_set_def(car, world, &def));
    for (uint32_t wheel = 0; wheel < 4; wheel++) OK(taut_vehicle_set_wheel_brake(car, wheel, 700));
    TautVehicleState state = drive(car, world, idle, 240);
    CHECK(state.engine_speed == 0 && fabs(state.speed) < 0.01);
    for (uint32_t wheel = 0; wheel < 4; wheel++) {
        OK(taut_vehicle_set_wheel_brake(car, wheel, 0));
        OK(taut_vehicle_set_wheel_torque(car, wheel, 105));
    }
    NEAR(drive(car, world, idle, 60).speed, 4 * 105 / 0.35 / 1200, 0.05);
    FAILS(taut_vehicle_set_wheel_torque(car, 4, 1), INVALID, "the wheel number is 4");
}

void test_vehicles(void) {
    TautWorld *world = world_with_ground();
    TautBodyId chassis = add_body(world, POINT(0, 0, 0.6), taut_box(VEC(4, 1.8f, 0.5f)));
    TautWheelDef wheels[4];
    for (int index = 0; index < 4; index++) {
        wheels[index] = taut_default_wheel_def(VEC(index < 2 ? 1.3f : -1.3f, index % 2 ? -0.8f : 0.8f, -0.25f), 0.35f);
        wheels[index].steering = index < 2 ? 0.6f : 0;
    }
    TautEngineDef engine = taut_default_engine_def(150, 600);
    TautGearboxDef gearbox = taut_default_gearbox_def();
    TautDifferentialDef axle = taut_default_differential_def(0, 1);
    TautVehicleDef def = taut_default_vehicle_def(VEC(1, 0, 0), VEC(0, 0, 1));
    def.wheels = wheels;
    def.wheel_count = 4;
    def.engine = &engine;
    def.gearbox = &gearbox;
    def.differentials = &axle;
    def.differential_count = 1;
    def.anti_roll_bars = &(TautAntiRollBar){{0, 1}, 15000};
    def.anti_roll_bar_count = 1;

    TautVehicle *car;
    wheels[2].lateral.count = 17;
    FAILS(taut_vehicle_create(world, chassis, &def, &car), INVALID, "lateral of wheel 2 is 17; give at most 16");
    wheels[2].lateral = wheels[3].lateral;
    OK(taut_vehicle_create(world, chassis, &def, &car));
    it_stands_level_on_its_weight(car, world, chassis);
    it_shifts_up_and_turns_left(car, world);
    its_clone_and_its_bytes_go_on_alike(car, world);
    without_its_engine_single_wheels_brake_and_drive_it(car, world, def);
    taut_vehicle_destroy(car);
    taut_world_destroy(world);
}
