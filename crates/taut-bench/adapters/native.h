// The C interface through which run_native.py drives an engine that has no Python package.
#pragma once

#include <string>
#include <vector>

// These mirror job.json, and the ctypes structures in run_native.py.
struct Shape {
    int body, is_sphere;
    double radius, size[3], offset[3];
};
struct Body {
    double mass, inertia[3], position[3], linear_velocity[3], angular_velocity[3];
};
struct Joint {
    int is_hinge, parent, child;
    double anchor[3], axis[3];
    // A hinge's spring, unless the stiffness is zero.
    double stiffness, rest;
};
struct Job {
    int accurate, ground, body_count, shape_count, joint_count;
    double dt, gravity[3], friction, restitution;
    const Body* bodies;
    const Shape* shapes;
    const Joint* joints;
};
// The force acts on body a.
struct Contact {
    int a, b;
    double point[3], force[3];
};

// Stands for the world as a joint's parent, and for the ground in a contact.
constexpr int WORLD = -1;

class Engine {
public:
    virtual ~Engine() = default;
    virtual void step() = 0;
    // Position, quaternion (w first), velocity and angular velocity.
    virtual void state(int body, double* out) = 0;
    virtual std::vector<Contact> contacts() = 0;

    std::string version, friction_model, configuration;
};

// Each adapter defines this.
Engine* build(const Job& job);

static Engine* engine;
static std::vector<Contact> latest_contacts;

extern "C" {
void engine_build(const Job* job) { engine = build(*job); }
void engine_step() { engine->step(); }
void engine_state(int body, double* out) { engine->state(body, out); }
const Contact* engine_contacts(int* count) {
    latest_contacts = engine->contacts();
    *count = static_cast<int>(latest_contacts.size());
    return latest_contacts.data();
}
const char* engine_version() { return engine->version.c_str(); }
const char* engine_friction_model() { return engine->friction_model.c_str(); }
const char* engine_configuration() { return engine->configuration.c_str(); }
}
