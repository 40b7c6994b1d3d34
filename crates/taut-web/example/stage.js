// The three.js part of the example, which has no physics in it: a camera, lights and a floor.

import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

export const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.shadowMap.enabled = true;
document.body.append(renderer.domElement);

export const camera = new THREE.PerspectiveCamera(45);
camera.position.set(-5.5, 4, 9);
const controls = new OrbitControls(camera, renderer.domElement);
controls.target.set(0, 2.4, 0);
controls.update();

function fit() {
  renderer.setPixelRatio(devicePixelRatio);
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}
addEventListener("resize", fit);
fit();

const sun = new THREE.DirectionalLight("white", 2.2);
sun.position.set(-5, 10, 4);
sun.castShadow = true;
sun.shadow.mapSize.setScalar(1024);
sun.shadow.camera.zoom = 0.6;

const floor = new THREE.Mesh(new THREE.CircleGeometry(60), new THREE.MeshStandardMaterial({ color: "#b9bcb4" }));
floor.rotation.x = -Math.PI / 2;
floor.receiveShadow = true;

export const scene = new THREE.Scene().add(sun, floor, new THREE.HemisphereLight("white", "#776", 1.3));
scene.background = new THREE.Color("#dfe8f0");
scene.fog = new THREE.Fog("#dfe8f0", 15, 50);
