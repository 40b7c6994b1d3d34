import { Vector3 } from "three";
import { DT, FRICTION, worldAxis } from "../scenes.js";

const FIXED = 0;
const MOVING = 1;

/** One instance serves each world of a process. */
let Jolt;

/** The two layers that Jolt's own examples have, and no threads. */
function settingsOf() {
  const pairs = new Jolt.ObjectLayerPairFilterTable(2);
  pairs.EnableCollision(FIXED, MOVING);
  pairs.EnableCollision(MOVING, MOVING);
  const layers = new Jolt.BroadPhaseLayerInterfaceTable(2, 2);
  for (const layer of [FIXED, MOVING]) layers.MapObjectToBroadPhaseLayer(layer, new Jolt.BroadPhaseLayer(layer));
  const settings = new Jolt.JoltSettings();
  settings.mMaxWorkerThreads = 0;
  settings.mObjectLayerPairFilter = pairs;
  settings.mBroadPhaseLayerInterface = layers;
  settings.mObjectVsBroadPhaseLayerFilter = new Jolt.ObjectVsBroadPhaseLayerFilterTable(layers, 2, pairs, 2);
  return settings;
}

function shapeOf(shape, turn) {
  const hull = ({ points }) => {
    const settings = new Jolt.ConvexHullShapeSettings();
    for (let at = 0; at < points.length; at += 3)
      settings.mPoints.push_back(new Jolt.Vec3(...points.slice(at, at + 3)));
    return settings;
  };
  const upright = {
    sphere: ({ radius }) => new Jolt.SphereShapeSettings(radius),
    capsule: ({ radius, length }) => new Jolt.CapsuleShapeSettings(length / 2, radius),
    box: ({ size }) => new Jolt.BoxShapeSettings(new Jolt.Vec3(...size.map((length) => length / 2))),
    hull,
  }[shape.type](shape);
  // A capsule that is upside down needs no wrapper.
  if (new Vector3(0, 1, 0).applyQuaternion(turn).x ** 2 < 0.5) return upright.Create().Get();
  return new Jolt.RotatedTranslatedShapeSettings(new Jolt.Vec3(0, 0, 0), new Jolt.Quat(...turn), upright)
    .Create()
    .Get();
}

function jointSettings(scene, joint) {
  const anchor = new Jolt.RVec3(...joint.anchor);
  const axis = new Jolt.Vec3(...worldAxis(scene, joint));
  const across = new Jolt.Vec3(...worldAxis(scene, { ...joint, axis: new Vector3(0, 0, 1) }));
  if (joint.limits) {
    const hinge = new Jolt.HingeConstraintSettings();
    hinge.mPoint1 = hinge.mPoint2 = anchor;
    hinge.mHingeAxis1 = hinge.mHingeAxis2 = axis;
    hinge.mNormalAxis1 = hinge.mNormalAxis2 = across;
    [hinge.mLimitsMin, hinge.mLimitsMax] = joint.limits;
    return hinge;
  }
  const cone = new Jolt.SwingTwistConstraintSettings();
  cone.mPosition1 = cone.mPosition2 = anchor;
  cone.mTwistAxis1 = cone.mTwistAxis2 = axis;
  cone.mPlaneAxis1 = cone.mPlaneAxis2 = across;
  cone.mNormalHalfConeAngle = cone.mPlaneHalfConeAngle = joint.swing;
  cone.mTwistMinAngle = -joint.twist;
  cone.mTwistMaxAngle = joint.twist;
  return cone;
}

export async function start(scene, packageName) {
  Jolt ??= await (await import(packageName)).default();
  const jolt = new Jolt.JoltInterface(settingsOf());
  const system = jolt.GetPhysicsSystem();
  const bodyInterface = system.GetBodyInterface();

  const jointed = new Jolt.GroupFilterTable(scene.bodies.length);
  for (const joint of scene.joints) jointed.DisableCollision(...joint.bodies);

  const bodies = scene.bodies.map(({ fixed, shape, position, rotation, turn }, index) => {
    const pose = [new Jolt.RVec3(...position), new Jolt.Quat(...rotation)];
    const motion = fixed ? [Jolt.EMotionType_Static, FIXED] : [Jolt.EMotionType_Dynamic, MOVING];
    const settings = new Jolt.BodyCreationSettings(shapeOf(shape, turn), ...pose, ...motion);
    settings.mFriction = FRICTION;
    settings.mLinearDamping = settings.mAngularDamping = 0;
    settings.mAllowSleeping = false;
    if (scene.joints.length > 0) settings.mCollisionGroup = new Jolt.CollisionGroup(jointed, 0, index);
    const body = bodyInterface.CreateBody(settings);
    bodyInterface.AddBody(body.GetID(), Jolt.EActivation_Activate);
    return body;
  });
  for (const joint of scene.joints) {
    system.AddConstraint(jointSettings(scene, joint).Create(...joint.bodies.map((index) => bodies[index])));
  }
  system.OptimizeBroadPhase();

  const vector = (v) => ({ x: v.GetX(), y: v.GetY(), z: v.GetZ() });
  const quaternion = (q) => ({ ...vector(q), w: q.GetW() });
  return {
    step: () => jolt.Step(DT, 1),
    pose: (index) => ({
      position: vector(bodies[index].GetPosition()),
      rotation: quaternion(bodies[index].GetRotation()),
    }),
  };
}
