import assert from "node:assert/strict";
import { test } from "node:test";
import { World } from "taut-web";
import { Quaternion, Vector3 } from "three";
import { cube, G, near, nearVector, run } from "./support.js";

/** @import { JointOptions } from "taut-web" */

/** A cube of 6 kg and 1 kg·m², joined to the ground. @param {JointOptions} options */
function joined(options, gravity = [0, 0, 0]) {
  const world = new World({ gravity });
  const body = cube(world, {}, { mass: 6 });
  return { world, body, joint: world.addJoint(world.ground, body, options) };
}

test("each type of joint leaves its own axes free", () => {
  /** @type {[JointOptions, string][]} */
  const cases = [
    [{ type: "weld" }, ""],
    [{ type: "hinge" }, "Z"],
    [{ type: "hinge", axis: [0, 1, 0] }, "Y"],
    [{ type: "hinge", unlock: ["x"] }, "xZ"],
    [{ type: "slider" }, "z"],
    [{ type: "cylindrical" }, "zZ"],
    [{ type: "screw", pitch: 0.5 }, "zZ"],
    [{ type: "planar" }, "xyZ"],
    [{ type: "universal" }, "XZ"],
    [{ type: "ball" }, "XYZ"],
    [{ type: "cone", swing: [1, 0.5] }, "XYZ"],
    [{ type: "pointOnLine" }, "zXYZ"],
    [{ type: "general", lock: ["y"] }, "xzXYZ"],
    [{ type: "rod", length: 2, frames: [{ position: [2, 0, 0] }, {}] }, "yzXYZ"],
    [{ type: "weld", enabled: false }, "xyzXYZ"],
  ];
  for (const [options, free] of cases) {
    const { world, body } = joined(options);
    body.linearVelocity = body.angularVelocity = [0.1, 0.1, 0.1];
    run(world, 2);
    const speeds = [...Object.values(body.linearVelocity), ...Object.values(body.angularVelocity)];
    assert.equal([..."xyzXYZ"].filter((_, axis) => Math.abs(speeds[axis]) > 0.02).join(""), free, options.type);
  }
});

test("a motor runs to its limit, which a later drive keeps", () => {
  const { world, joint } = joined({ type: "hinge", limits: [-1, 1] });
  joint.drive({ velocity: 2, maxForce: 50 });
  run(world, 15);
  near(joint.velocity(), 2);
  run(world, 60);
  near(joint.position("aboutZ"), 1, 0.01);
  joint.drive({ position: -0.5, maxSpeed: 3 });
  run(world, 60);
  near(joint.position(), -0.5, 0.01);
  joint.drive({ position: null, limits: [-Infinity, Infinity] }).drive({ force: 3, maxSpeed: Infinity, friction: 1 });
  run(world, 60);
  near(joint.velocity(), 2, 0.01);
});

test("a spring sags by Hooke's law, and the joint bears the weight", () => {
  const { world, body, joint } = joined({ type: "slider", axis: [0, 1, 0] }, [0, -G, 0]);
  joint.drive({ spring: { rest: 1, stiffness: 600, damping: 120 } });
  run(world, 120);
  near(joint.position(), 1 - G / 100, 0.005);
  near(joint.effort(), 6 * G, 0.5);
  nearVector(joint.force, [0, 6 * G, 0], 0.5);
  nearVector(joint.torque, [0, 0, 0], 0.5);
  assert.ok(joint.bodies[1] === body && body.joints[0] === joint && world.joints[0] === joint);
  joint.remove();
  run(world, 60);
  assert.ok(body.position.y < -3 && !joint.exists);
});

test("a coupling gears one hinge to another", () => {
  const { world, joint } = joined({ type: "hinge" });
  const follower = world.addJoint(world.ground, cube(world, { position: [5, 0, 0] }, { mass: 6 }), { type: "hinge" });
  world.addCoupling(joint.drive({ velocity: 1 }), follower, { ratio: -3 });
  run(world, 30);
  near(follower.velocity(), -3, 0.01);
});

test("a grab pulls its body to the hand, and an orientation motor turns it to its target", () => {
  const { world, body, joint } = joined({ type: "grab", maxForce: 1000 });
  const stiffness = { frequency: 5, dampingRatio: 1 };
  const muscle = world.addJoint(world.ground, body, { type: "orientationMotor", stiffness, maxTorque: 100 });
  const target = new Quaternion().setFromAxisAngle(new Vector3(1, 0, 0), 1);
  joint.setFrame(world.ground, { position: [1, 2, 3] });
  muscle.targetRotation = target;
  run(world, 180);
  nearVector(body.position, [1, 2, 3], 0.01);
  near(new Quaternion().copy(body.rotation).angleTo(target), 0, 0.01);
  near(muscle.targetRotation.x, target.x);
});
