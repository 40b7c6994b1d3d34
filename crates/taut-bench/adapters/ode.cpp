// The Open Dynamics Engine.
#include <ode/ode.h>

#include <cstdint>
#include <deque>

#include "native.h"

namespace {

constexpr int MAX_POINTS_PER_PAIR = 8;

class Ode : public Engine {
public:
    explicit Ode(const Job& job) : job(job) {
        dInitODE();
        world = dWorldCreate();
        space = dHashSpaceCreate(nullptr);
        contact_joints = dJointGroupCreate(0);
        dWorldSetGravity(world, job.gravity[0], job.gravity[1], job.gravity[2]);
        if (job.ground) dCreatePlane(space, 0, 0, 1, 0);
        for (int i = 0; i < job.body_count; ++i) add_body(job.bodies[i]);
        for (int i = 0; i < job.shape_count; ++i) add_shape(job.shapes[i]);
        for (int i = 0; i < job.joint_count; ++i) add_joint(job.joints[i]);
        version = dODE_VERSION;
        friction_model = "pyramid";
        configuration = job.accurate ? "dWorldStep, finite rotations" : "dWorldQuickStep, 20 iterations";
    }

    void step() override {
        touches.clear();
        dSpaceCollide(space, this, [](void* self, dGeomID a, dGeomID b) { static_cast<Ode*>(self)->collide(a, b); });
        if (job.accurate) dWorldStep(world, job.dt);
        else dWorldQuickStep(world, job.dt);
        dJointGroupEmpty(contact_joints);
    }

    void state(int body, double* out) override {
        const dBodyID id = bodies[body];
        for (int k = 0; k < 4; ++k) out[3 + k] = dBodyGetQuaternion(id)[k];
        for (int k = 0; k < 3; ++k) {
            out[k] = dBodyGetPosition(id)[k];
            out[7 + k] = dBodyGetLinearVel(id)[k];
            out[10 + k] = dBodyGetAngularVel(id)[k];
        }
    }

    std::vector<Contact> contacts() override {
        std::vector<Contact> all;
        for (Touch& touch : touches) {
            for (int k = 0; k < 3; ++k) touch.contact.force[k] = touch.feedback.f1[k];
            all.push_back(touch.contact);
        }
        return all;
    }

private:
    struct Touch {
        Contact contact;
        dJointFeedback feedback;
    };

    void add_body(const Body& body) {
        const dBodyID id = dBodyCreate(world);
        dMass mass;
        dMassSetParameters(&mass, body.mass, 0, 0, 0, body.inertia[0], body.inertia[1], body.inertia[2], 0, 0, 0);
        dBodySetMass(id, &mass);
        dBodySetPosition(id, body.position[0], body.position[1], body.position[2]);
        dBodySetLinearVel(id, body.linear_velocity[0], body.linear_velocity[1], body.linear_velocity[2]);
        dBodySetAngularVel(id, body.angular_velocity[0], body.angular_velocity[1], body.angular_velocity[2]);
        dBodySetFiniteRotationMode(id, job.accurate);
        dBodySetData(id, reinterpret_cast<void*>(bodies.size()));
        bodies.push_back(id);
    }

    void add_shape(const Shape& shape) {
        const dGeomID geom = shape.is_sphere ? dCreateSphere(space, shape.radius)
                                             : dCreateBox(space, shape.size[0], shape.size[1], shape.size[2]);
        dGeomSetBody(geom, bodies[shape.body]);
        dGeomSetOffsetPosition(geom, shape.offset[0], shape.offset[1], shape.offset[2]);
    }

    void add_joint(const Joint& joint) {
        const dJointID id = joint.is_hinge ? dJointCreateHinge(world, nullptr) : dJointCreateBall(world, nullptr);
        dJointAttach(id, bodies[joint.child], joint.parent == WORLD ? nullptr : bodies[joint.parent]);
        if (joint.is_hinge) {
            dJointSetHingeAnchor(id, joint.anchor[0], joint.anchor[1], joint.anchor[2]);
            dJointSetHingeAxis(id, joint.axis[0], joint.axis[1], joint.axis[2]);
            if (joint.stiffness > 0) {
                // Soft stops are ODE's springs: ERP = h k / (h k + c) and CFM = 1 / (h k + c), here with c = 0.
                dJointSetHingeParam(id, dParamLoStop, joint.rest);
                dJointSetHingeParam(id, dParamHiStop, joint.rest);
                dJointSetHingeParam(id, dParamStopERP, 1);
                dJointSetHingeParam(id, dParamStopCFM, 1 / (job.dt * joint.stiffness));
            }
        } else {
            dJointSetBallAnchor(id, joint.anchor[0], joint.anchor[1], joint.anchor[2]);
        }
    }

    static int index_of(dBodyID body) {
        return body ? static_cast<int>(reinterpret_cast<std::intptr_t>(dBodyGetData(body))) : WORLD;
    }

    void collide(dGeomID a, dGeomID b) {
        // With the moving body first, the feedback's first force is the one on it.
        if (!dGeomGetBody(a)) std::swap(a, b);
        const dBodyID body_a = dGeomGetBody(a), body_b = dGeomGetBody(b);
        dContact points[MAX_POINTS_PER_PAIR] = {};
        const int count = dCollide(a, b, MAX_POINTS_PER_PAIR, &points[0].geom, sizeof(dContact));
        for (int i = 0; i < count; ++i) {
            // Without dContactApprox1, mu would be a force and not a ratio.
            points[i].surface.mode = dContactApprox1 | (job.restitution > 0 ? dContactBounce : 0);
            points[i].surface.mu = job.friction;
            points[i].surface.bounce = job.restitution;
            const dJointID joint = dJointCreateContact(world, contact_joints, &points[i]);
            dJointAttach(joint, body_a, body_b);
            const dReal* at = points[i].geom.pos;
            touches.push_back({{index_of(body_a), index_of(body_b), {at[0], at[1], at[2]}, {}}, {}});
            dJointSetFeedback(joint, &touches.back().feedback);
        }
    }

    const Job job;
    dWorldID world;
    dSpaceID space;
    dJointGroupID contact_joints;
    std::vector<dBodyID> bodies;
    // A deque, as ODE keeps pointers into it.
    std::deque<Touch> touches;
};

}  // namespace

Engine* build(const Job& job) { return new Ode(job); }
