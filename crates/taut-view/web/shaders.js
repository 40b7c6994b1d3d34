// The GLSL. src/picture/shade.rs lights pictures in the same way.

import { embedded } from "taut/dom.js";

/** Bodies in each row of their texture, which has three texels for each: position, rotation and tint. */
export const BODIES_PER_ROW = 512;

const constants = Object.entries(embedded("look")).map(([name, value]) => {
  const type = Array.isArray(value) ? `vec${value.length}` : "float";
  return `const ${type} ${name} = ${type}(${value});`;
});

const HEADER = `#version 300 es
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp sampler2DShadow;
${constants.join("\n")}
uniform mat4 projection;
uniform vec2 screen;
`;

const LIGHTING = `
uniform vec3 eye, right, up, back, sun;
uniform vec2 depthRange;
uniform mat4 sunProjection;
uniform float sunTexel, crevice;
uniform sampler2DShadow sunDepth;
uniform sampler2D viewDepth;
out vec4 pixel;

// Point i of n on a sunflower spiral that fills the unit disc, turned differently in each pixel.
vec2 spiral(int i, int n) {
  float grain = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
  float angle = 2.39996323 * float(i) + 6.2831853 * grain;
  return sqrt((float(i) + 0.5) / float(n)) * vec2(cos(angle), sin(angle));
}

float sunlight(vec3 point, vec3 lift) {
  vec3 at = 0.5 + 0.5 * (sunProjection * vec4(point + lift * 3.0 * sunTexel, 1.0)).xyz;
  float edge = 2.0 * max(abs(at.x - 0.5), abs(at.y - 0.5));
  if (edge >= 1.0 || at.z >= 1.0) return 1.0;
  vec2 blur = 2.5 / vec2(textureSize(sunDepth, 0));
  float lit = 0.0;
  for (int i = 0; i < 8; i++) lit += textureLod(sunDepth, vec3(at.xy + blur * spiral(i, 8), at.z), 0.0);
  return mix(lit / 8.0, 1.0, smoothstep(0.9, 1.0, edge));
}

// The share of the sky that a point sees, judged from what lies round it on the screen
// (McGuire and others, "The Alchemy screen-space ambient obscurance algorithm", 2011).
float openness(vec3 point, vec3 normal) {
  float reach = min(0.5 * screen.y * crevice / (HALF_VIEW * dot(eye - point, back)), 0.2 * screen.y);
  float hidden = 0.0;
  for (int i = 0; i < 14; i++) {
    vec2 offset = spiral(i, 14);
    vec2 texel = clamp(floor(gl_FragCoord.xy + reach * offset * length(offset)), vec2(0.0), screen - 1.0);
    float stored = texelFetch(viewDepth, ivec2(texel), 0).r;
    float depth = depthRange.x * depthRange.y / mix(depthRange.y, depthRange.x, stored);
    vec2 across = (2.0 * texel + 1.0 - screen) / screen.y * HALF_VIEW;
    vec3 way = eye + depth * (right * across.x + up * across.y - back) - point;
    float span = length(way) + 0.01 * crevice;
    hidden += max(dot(way, normal) / span - 0.1, 0.0) * (1.0 - smoothstep(crevice, 3.0 * crevice, span));
  }
  return exp(-2.6 * hidden / 14.0);
}

vec3 backdrop() {
  return mix(BACKDROP_BOTTOM, BACKDROP_TOP, gl_FragCoord.y / screen.y);
}

vec3 display(vec3 light) {
  vec3 over = max(light - SHOULDER, 0.0);
  vec3 c = min(light, SHOULDER) + (1.0 - SHOULDER) * over / (over + 1.0 - SHOULDER);
  return mix(12.92 * c, 1.055 * pow(max(c, 0.0), vec3(1.0 / 2.4)) - 0.055, step(0.0031308, c));
}
`;

export const BACKDROP_VERTEX = `${HEADER}
void main() {
  gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
}`;

export const BACKDROP_FRAGMENT = `${HEADER}${LIGHTING}
void main() {
  pixel = vec4(display(backdrop()), 1.0);
}`;

export const DEPTH_FRAGMENT = `${HEADER}
void main() {}`;

export const SOLID_VERTEX = `${HEADER}
layout(location = 0) in vec3 anchor;
layout(location = 1) in vec4 normalAndShade;
layout(location = 2) in vec4 placeAndBody;
layout(location = 3) in vec4 turn;
layout(location = 4) in vec4 scaleAndRounding;
layout(location = 5) in vec4 paint;
uniform sampler2D bodies;
centroid out vec3 point, normal;
flat out vec4 color;
flat out int body;

vec3 rotate(vec4 q, vec3 v) {
  return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

void main() {
  body = int(placeAndBody.w);
  ivec2 at = ivec2(3 * (body % ${BODIES_PER_ROW}), body / ${BODIES_PER_ROW});
  vec4 rotation = normalize(texelFetch(bodies, at + ivec2(1, 0), 0));
  vec4 tint = texelFetch(bodies, at + ivec2(2, 0), 0);
  vec3 local = anchor * scaleAndRounding.xyz + normalAndShade.xyz * scaleAndRounding.w;
  point = texelFetch(bodies, at, 0).xyz + rotate(rotation, placeAndBody.xyz + rotate(turn, local));
  normal = rotate(rotation, rotate(turn, normalAndShade.xyz));
  color = vec4(mix(paint.rgb, tint.rgb, tint.a) * normalAndShade.w, paint.a);
  gl_Position = tint.a < 0.0 ? vec4(0.0, 0.0, 2.0, 1.0) : projection * vec4(point, 1.0);
}`;

const SOLID_INPUTS = `
centroid in vec3 point, normal;
flat in vec4 color;
flat in int body;
`;

export const SOLID_FRAGMENT = `${HEADER}${LIGHTING}${SOLID_INPUTS}
uniform bool isFloor;
uniform int selected;
uniform vec3 center;
uniform float radius, tile;

// A checker, averaged over the pixel so that it does not shimmer far away.
float tiles() {
  vec2 at = point.xy / tile, width = fwidth(at) + 1e-4;
  vec2 wave = (abs(mod(at - 0.5 * width, 2.0) - 1.0) - abs(mod(at + 0.5 * width, 2.0) - 1.0)) / width;
  return mix(1.0, DARK_TILE, 0.5 - 0.5 * wave.x * wave.y);
}

void main() {
  vec3 n = normalize(gl_FrontFacing ? normal : -normal), view = normalize(eye - point);
  float checker = tiles(), facing = max(dot(n, sun), 0.0);
  float direct = facing > 0.0 ? facing * sunlight(point, n) : 0.0;
  float open = color.a < 1.0 ? 1.0 : openness(point, n);
  vec3 irradiance = SUN * direct * mix(open, 1.0, 0.6) + mix(BOUNCE, SKY, 0.5 + 0.5 * n.z) * open;
  vec3 light;
  if (isFloor) {
    float clear = 1.0 - clamp((distance(point, center) / radius - FADE.x) / (FADE.y - FADE.x), 0.0, 1.0);
    light = mix(backdrop(), color.rgb * (n.z > 0.4 ? checker : 1.0) * irradiance, clear * clear);
  } else {
    float grazing = 1.0 - clamp(dot(n, view), 0.0, 1.0);
    float glint = 0.45 * direct * pow(max(dot(n, normalize(view + sun)), 0.0), 70.0);
    // Normals that differ much blend to a short one, which marks the middle of a bevel.
    float edge = clamp((0.95 - length(normal)) * 4.0, 0.0, 1.0);
    light = (color.rgb * (1.0 - EDGE_DARKNESS * edge) + 0.02 + 0.25 * pow(grazing, 5.0)) * irradiance + SUN * glint;
    if (body == selected) light = mix(light, vec3(0.1, 1.0, 0.55) * (0.35 + 0.7 * irradiance), 0.75 + 0.25 * grazing);
  }
  pixel = vec4(display(light), color.a);
}`;

export const PICK_FRAGMENT = `${HEADER}${SOLID_INPUTS}
out uvec4 hit;
void main() {
  hit = uvec4(floatBitsToUint(point), body + 1);
}`;

// One instance is the band from a point to the next. A point whose radius is negative starts no band.
export const LINE_VERTEX = `${HEADER}
layout(location = 0) in vec4 start;
layout(location = 1) in vec4 startLook;
layout(location = 2) in vec4 end;
layout(location = 3) in vec4 endLook;
uniform float focus, leastPixels;
uniform bool capped;
centroid out vec3 point, tangent;
centroid out float shade;
out vec2 corner;
flat out float span;

void main() {
  vec4 a = projection * vec4(start.xyz, 1.0), b = projection * vec4(end.xyz, 1.0);
  vec2 way = (b.xy / b.w - a.xy / a.w) * screen / 2.0;
  float pixels = length(way);
  way = pixels > 1e-4 ? way / pixels : vec2(1.0, 0.0);
  bool far = gl_VertexID >= 2;
  vec4 here = far ? end : start, look = far ? endLook : startLook, clip = far ? b : a;
  float width = max(abs(here.w) * focus / clip.w, leastPixels);
  corner = vec2(capped ? (far ? 1.0 : -1.0) : 0.0, gl_VertexID % 2 == 0 ? 1.0 : -1.0);
  clip.xy += (way * corner.x + vec2(-way.y, way.x) * corner.y) * width * 2.0 / screen * clip.w;
  span = pixels / width;
  corner.x += far ? span : 0.0;
  point = here.xyz;
  tangent = look.xyz;
  shade = look.w;
  gl_Position = start.w < 0.0 || min(a.w, b.w) <= 0.0 ? vec4(2.0, 2.0, 2.0, 1.0) : clip;
}`;

const LINE_INPUTS = `
centroid in vec3 point, tangent;
centroid in float shade;
in vec2 corner;
flat in float span;
uniform vec3 color;
`;

// Kajiya and Kay, "Rendering fur with three dimensional textures", 1989.
export const FIBRE_FRAGMENT = `${HEADER}${LIGHTING}${LINE_INPUTS}
float sine(vec3 way) {
  return length(cross(tangent / max(length(tangent), 1e-6), way));
}

void main() {
  vec3 view = normalize(eye - point), tint = color * shade;
  float direct = sunlight(point, 1.5 * sun) * sine(sun);
  float glint = direct * pow(min(sine(normalize(view + sun)), 1.0), 120.0);
  vec3 light = tint * (SUN * (direct + 0.08) + SKY * openness(point, view)) + SUN * (0.5 * tint + 0.12) * glint;
  pixel = vec4(display(light), 1.0);
}`;

export const MARK_FRAGMENT = `${HEADER}${LINE_INPUTS}
out vec4 pixel;
void main() {
  float off = length(vec2(corner.x - clamp(corner.x, 0.0, span), corner.y));
  pixel = vec4(color, 1.0 - smoothstep(0.7, 1.0, off));
}`;
