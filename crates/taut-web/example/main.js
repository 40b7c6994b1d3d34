// A two-tonne ball on a chain of 1 kg links swings through a brick wall.

import { FixedStep, init, Shape, World } from "taut-web";
import * as THREE from "three";
import { camera, renderer, scene } from "./stage.js";

await init();
const world = new World();
world.ground.addCollider(Shape.plane());

/**
 * Adds a body, and a mesh that follows it.
 * @param {Shape} shape
 * @param {THREE.BufferGeometry} geometry
 * @param {THREE.ColorRepresentation} color
 * @param {THREE.Vector3} position
 * @param {number} mass
 */
function add(shape, geometry, color, position, mass) {
  const mesh = new THREE.Mesh(geometry, new THREE.MeshStandardMaterial({ color }));
  mesh.castShadow = mesh.receiveShadow = true;
  scene.add(mesh);
  const body = world.addBody({ position, userData: mesh });
  body.addCollider(shape, { mass });
  return body;
}

function addWall() {
  const shape = Shape.box(0.3, 0.25, 0.5);
  const geometry = new THREE.BoxGeometry(0.3, 0.25, 0.5);
  const bricks = [];
  for (let row = 0; row < 12; row++) {
    for (let z = -2 + (row % 2) / 4; z <= 2; z += 0.5) {
      const color = new THREE.Color().setHSL(0.03, 0.6, 0.2 + 0.12 * THREE.MathUtils.seededRandom());
      bricks.push(add(shape, geometry, color, new THREE.Vector3(0.5, 0.125 + row / 4, z), 30));
    }
  }
  return bricks;
}

function addWreckingBall() {
  const end = new THREE.Vector3(0, 6, 0);
  const along = new THREE.Vector3(-1, -0.4, 0).normalize();
  const shape = Shape.capsule(0.05, 0.2);
  const geometry = new THREE.CapsuleGeometry(0.05, 0.2);
  let last = world.ground;
  for (let count = 0; count < 16; count++) {
    const link = add(shape, geometry, "#667", end.clone().addScaledVector(along, 0.125), 1);
    link.rotation = new THREE.Quaternion().setFromUnitVectors(THREE.Object3D.DEFAULT_UP, along);
    world.addJoint(last, link, { type: "ball", anchor: end });
    end.addScaledVector(along, 0.25);
    last = link;
  }
  const ball = add(
    Shape.sphere(0.6),
    new THREE.SphereGeometry(0.6),
    "#445",
    end.clone().addScaledVector(along, 0.6),
    2000,
  );
  world.addJoint(last, ball, { type: "ball", anchor: end });
}

const bricks = addWall();
addWreckingBall();

const starts = bricks.map((brick) => new THREE.Vector3().copy(brick.position));
const output = /** @type {HTMLOutputElement} */ (document.querySelector("output"));

function showScore() {
  const moved = bricks.filter((brick, index) => starts[index].distanceTo(brick.position) > 0.25);
  output.value = `${moved.length} of ${bricks.length} are down.`;
}

renderer.domElement.addEventListener("click", ({ clientX, clientY }) => {
  const picker = new THREE.Raycaster();
  picker.setFromCamera(new THREE.Vector2((2 * clientX) / innerWidth - 1, 1 - (2 * clientY) / innerHeight), camera);
  const { origin, direction } = picker.ray;
  const hit = world.castRay(origin, direction);
  hit?.body.applyImpulse(direction.multiplyScalar(400), hit.point);
});

const clock = new FixedStep(world);
const timer = new THREE.Timer();
const bodies = world.bodies;
const poses = world.poses();

renderer.setAnimationLoop(() => {
  clock.advance(timer.update().getDelta());
  clock.poses(poses);
  for (const { index, userData: mesh } of bodies) {
    mesh.position.fromArray(poses, 7 * index);
    mesh.quaternion.fromArray(poses, 7 * index + 3);
  }
  showScore();
  renderer.render(scene, camera);
});
