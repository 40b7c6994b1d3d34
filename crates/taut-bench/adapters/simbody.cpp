// Simbody, with compliant contact and an error-controlled integrator.
#include <Simbody.h>

#include <memory>

#include "native.h"

namespace {

using SimTK::MobilizedBody;
using SimTK::Transform;
using SimTK::Vec3;

// Simbody has no default material. These are the values that SDFormat gives it.
constexpr double STIFFNESS = 1e8, DISSIPATION = 100;
constexpr double ACCURACY = 1e-8, ACCURATE_TRANSITION_SPEED = 1e-3;

Vec3 vec(const double* v) { return {v[0], v[1], v[2]}; }

class Simbody : public Engine {
public:
    explicit Simbody(const Job& job)
        : job(job), matter(system), forces(system), tracker(system), contact(system, tracker),
          material(STIFFNESS, DISSIPATION, job.friction, job.friction, 0) {
        SimTK::Force::UniformGravity(forces, matter, vec(job.gravity));
        matter.setShowDefaultGeometry(false);
        if (job.accurate) contact.setTransitionVelocity(ACCURATE_TRANSITION_SPEED);
        if (job.ground) {
            // A half space fills x > 0.
            const Transform facing_up(SimTK::Rotation(SimTK::Pi / 2, SimTK::YAxis));
            matter.updGround().updBody().addContactSurface(facing_up, {SimTK::ContactGeometry::HalfSpace(), material});
        }
        for (int i = 0; i < job.body_count; ++i) bodies.push_back(mobilize(i));
        start();
        int major, minor, patch;
        SimTK_version_simbody(&major, &minor, &patch);
        version = std::to_string(major) + "." + std::to_string(minor) + "." + std::to_string(patch);
        friction_model = "cone";
        configuration = job.accurate ? "RK-Merson to 1e-8, slip transition 1 mm/s" : "RK-Merson to 1e-3";
    }

    void step() override { stepper->stepTo(++steps_taken * job.dt); }

    void state(int body, double* out) override {
        const SimTK::State& now = integrator->getState();
        system.realize(now, SimTK::Stage::Velocity);
        const SimTK::Quaternion turn = bodies[body].getBodyRotation(now).convertRotationToQuaternion();
        for (int k = 0; k < 4; ++k) out[3 + k] = turn[k];
        for (int k = 0; k < 3; ++k) {
            out[k] = bodies[body].getBodyOriginLocation(now)[k];
            out[7 + k] = bodies[body].getBodyOriginVelocity(now)[k];
            out[10 + k] = bodies[body].getBodyAngularVelocity(now)[k];
        }
    }

    std::vector<Contact> contacts() override {
        const SimTK::State& now = integrator->getState();
        system.realize(now, SimTK::Stage::Dynamics);
        std::vector<Contact> all;
        for (int i = 0; i < contact.getNumContactForces(now); ++i) {
            const SimTK::ContactForce& force = contact.getContactForce(now, i);
            const SimTK::Contact& pair = tracker.getActiveContacts(now).getContactById(force.getContactId());
            const Vec3 at = force.getContactPoint(), push = force.getForceOnSurface2()[1];
            all.push_back({index_of(pair.getSurface2()), index_of(pair.getSurface1()), {at[0], at[1], at[2]},
                           {push[0], push[1], push[2]}});
        }
        return all;
    }

private:
    // The ground is body 0, and the others follow in the job's order.
    int index_of(SimTK::ContactSurfaceIndex surface) const {
        return static_cast<int>(tracker.getMobilizedBody(surface).getMobilizedBodyIndex()) - 1;
    }

    const Joint* joint_of(int body) const {
        for (int i = 0; i < job.joint_count; ++i)
            if (job.joints[i].child == body) return &job.joints[i];
        return nullptr;
    }

    SimTK::Body rigid_body(int index) const {
        const Body& body = job.bodies[index];
        SimTK::Body::Rigid rigid(SimTK::MassProperties(body.mass, Vec3(0), SimTK::Inertia(vec(body.inertia))));
        for (int i = 0; i < job.shape_count; ++i) {
            const Shape& shape = job.shapes[i];
            if (shape.body != index) continue;
            if (shape.is_sphere)
                rigid.addContactSurface(vec(shape.offset), {SimTK::ContactGeometry::Sphere(shape.radius), material});
            else
                rigid.addContactSurface(vec(shape.offset), {SimTK::ContactGeometry::Brick(vec(shape.size) / 2), material});
        }
        return rigid;
    }

    MobilizedBody mobilize(int index) {
        const Joint* joint = joint_of(index);
        if (!joint) return MobilizedBody::Free(matter.updGround(), rigid_body(index));
        const bool on_world = joint->parent == WORLD;
        MobilizedBody& parent = on_world ? matter.updGround() : bodies[joint->parent];
        const Vec3 anchor = vec(joint->anchor), parent_at = on_world ? Vec3(0) : vec(job.bodies[joint->parent].position);
        const SimTK::Rotation z_on_axis(SimTK::UnitVec3(vec(joint->axis)), SimTK::ZAxis);
        const Transform in_parent(z_on_axis, anchor - parent_at);
        const Transform in_child(z_on_axis, anchor - vec(job.bodies[index].position));
        if (!joint->is_hinge) return MobilizedBody::Ball(parent, in_parent, rigid_body(index), in_child);
        const MobilizedBody::Pin pin(parent, in_parent, rigid_body(index), in_child);
        if (joint->stiffness > 0)
            SimTK::Force::MobilityLinearSpring(forces, pin, SimTK::MobilizerQIndex(0), joint->stiffness, joint->rest);
        return pin;
    }

    void start() {
        SimTK::State state = system.realizeTopology();
        for (int i = 0; i < job.body_count; ++i) {
            if (joint_of(i)) continue;
            const Body& body = job.bodies[i];
            bodies[i].setQToFitTranslation(state, vec(body.position));
            bodies[i].setUToFitVelocity(state, {vec(body.angular_velocity), vec(body.linear_velocity)});
        }
        integrator = std::make_unique<SimTK::RungeKuttaMersonIntegrator>(system);
        integrator->setAllowInterpolation(false);
        if (job.accurate) integrator->setAccuracy(ACCURACY);
        stepper = std::make_unique<SimTK::TimeStepper>(system, *integrator);
        stepper->initialize(state);
    }

    const Job job;
    SimTK::MultibodySystem system;
    SimTK::SimbodyMatterSubsystem matter;
    SimTK::GeneralForceSubsystem forces;
    SimTK::ContactTrackerSubsystem tracker;
    SimTK::CompliantContactSubsystem contact;
    SimTK::ContactMaterial material;
    std::vector<MobilizedBody> bodies;
    std::unique_ptr<SimTK::Integrator> integrator;
    std::unique_ptr<SimTK::TimeStepper> stepper;
    long steps_taken = 0;
};

}  // namespace

Engine* build(const Job& job) { return new Simbody(job); }
