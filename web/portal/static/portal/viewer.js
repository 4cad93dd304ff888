// Draws a GLB with its base colours, textures, skins and clips. Morph targets are not shown.

import { Glb } from "./glb.js";

const ATTRIBUTES = { POSITION: [0, 0, 0, 1], NORMAL: [0, 0, 0, 0], TEXCOORD_0: [0, 0, 0, 0], COLOR_0: [1, 1, 1, 1], JOINTS_0: [0, 0, 0, 0], WEIGHTS_0: [1, 0, 0, 0] };
// A mesh with no skin is drawn as one with a single joint: its node.
const VERTEX = `#version 300 es
${Object.keys(ATTRIBUTES).map((name, index) => `layout(location = ${index}) in vec4 ${name};`).join("\n")}
uniform mat4 view; uniform vec2 zoom; uniform highp sampler2D joints;
out vec3 place, normal; out vec2 uv; out vec4 colour;
mat4 joint(float index) {
  int row = int(index);
  return mat4(texelFetch(joints, ivec2(0, row), 0), texelFetch(joints, ivec2(1, row), 0),
              texelFetch(joints, ivec2(2, row), 0), texelFetch(joints, ivec2(3, row), 0));
}
void main() {
  mat4 skin = mat4(0);
  for (int i = 0; i < 4; i++) skin += WEIGHTS_0[i] * joint(JOINTS_0[i]);
  place = (view * skin * POSITION).xyz;
  normal = mat3(view * skin) * NORMAL.xyz;
  uv = TEXCOORD_0.xy;
  colour = COLOR_0;
  gl_Position = vec4(place.xy * zoom, -place.z * 0.2, 1.0 - place.z * 0.2);
}`;
const FRAGMENT = `#version 300 es
precision highp float;
uniform vec4 tint; uniform sampler2D paint; uniform float cutoff;
in vec3 place, normal; in vec2 uv; in vec4 colour; out vec4 pixel;
void main() {
  vec3 face = cross(dFdx(place), dFdy(place));
  vec3 facing = normalize(normal == vec3(0) ? face : dot(normal, face) < 0.0 ? -normal : normal);
  vec4 base = tint * colour * texture(paint, uv);
  if (base.a < cutoff) discard;
  float light = 0.25 + 0.8 * max(dot(facing, vec3(-0.35, 0.6, 0.72)), 0.0);
  pixel = vec4(pow(base.rgb * light, vec3(1.0 / 2.2)), 1);
}`;
const ARROWS = { ArrowLeft: [-20, 0], ArrowRight: [20, 0], ArrowUp: [0, -20], ArrowDown: [0, 20] };

export async function show(holder) {
  const [canvas, clips] = ["canvas", "select"].map((name) => holder.querySelector(name));
  const gl = canvas.getContext("webgl2");
  const model = new Glb(await (await fetch(holder.dataset.model)).arrayBuffer());
  const uniform = compile(gl);
  const meshes = await upload(gl, model);
  const joints = texture(gl, 1, gl.NEAREST);
  gl.uniform1i(uniform("joints"), 1);
  gl.enable(gl.DEPTH_TEST);
  const drawn = [...model.json.nodes.entries()].filter(([, node]) => node.mesh !== undefined);
  const framed = frame(model, drawn);
  const camera = { across: -35, down: 22, zoom: 0.9 };
  let asked = false;

  function draw(milliseconds) {
    asked = false;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    const view = new DOMMatrix().rotate(camera.down, 0, 0).rotate(0, camera.across, 0).multiply(framed);
    gl.uniformMatrix4fv(uniform("view"), false, view.toFloat32Array());
    const side = camera.zoom * Math.min(width, height);
    gl.uniform2f(uniform("zoom"), side / width, side / height);
    const world = model.pose(clips?.value, milliseconds / 1000);
    for (const [index, node] of drawn) {
      const rows = Float32Array.from(jointsOf(model, index, world).flatMap((matrix) => [...matrix.toFloat32Array()]));
      gl.activeTexture(gl.TEXTURE1);
      gl.bindTexture(gl.TEXTURE_2D, joints);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, 4, rows.length / 16, 0, gl.RGBA, gl.FLOAT, rows);
      gl.activeTexture(gl.TEXTURE0);
      for (const { vertices, paint, tint, cutoff, mode, count } of meshes[node.mesh]) {
        gl.bindVertexArray(vertices);
        gl.bindTexture(gl.TEXTURE_2D, paint);
        gl.uniform4fv(uniform("tint"), tint);
        gl.uniform1f(uniform("cutoff"), cutoff);
        gl.drawElements(mode, count, gl.UNSIGNED_INT, 0);
      }
    }
    if (clips?.value >= 0) redraw();
  }
  function redraw() {
    asked ||= Boolean(requestAnimationFrame(draw));
  }
  function turn(right, down) {
    camera.across += right / 2;
    camera.down = Math.max(-90, Math.min(90, camera.down + down / 2));
    redraw();
  }

  canvas.onpointerdown = ({ pointerId }) => canvas.setPointerCapture(pointerId);
  canvas.onpointermove = ({ buttons, movementX, movementY }) => buttons && turn(movementX, movementY);
  canvas.onkeydown = (event) => {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    turn(...ARROWS[event.key]);
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    camera.zoom = Math.max(0.2, Math.min(20, camera.zoom * 1.15 ** -Math.sign(event.deltaY)));
    redraw();
  };
  clips?.addEventListener("change", redraw);
  new ResizeObserver(redraw).observe(canvas);
  [holder.querySelector("img").hidden, canvas.hidden] = [true, false];
}

function compile(gl) {
  const program = gl.createProgram();
  for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX], [gl.FRAGMENT_SHADER, FRAGMENT]]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program));
  gl.useProgram(program);
  Object.values(ATTRIBUTES).forEach((absent, index) => gl.vertexAttrib4fv(index, absent));
  return (name) => gl.getUniformLocation(program, name);
}

function texture(gl, unit, filter) {
  const made = gl.createTexture();
  gl.activeTexture(gl.TEXTURE0 + unit);
  gl.bindTexture(gl.TEXTURE_2D, made);
  for (const name of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, name, filter);
  return made;
}

async function upload(gl, model) {
  const { images = [], textures = [], materials = [], meshes } = model.json;
  const white = new ImageData(new Uint8ClampedArray(4).fill(255), 1);
  const paints = [...(await Promise.all(images.map((_, index) => model.image(index)))), white].map((image) => {
    const made = texture(gl, 0, image.width > 128 ? gl.LINEAR : gl.NEAREST);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.SRGB8_ALPHA8, gl.RGBA, gl.UNSIGNED_BYTE, image);
    return made;
  });
  const fill = (target, data) => {
    gl.bindBuffer(target, gl.createBuffer());
    gl.bufferData(target, data, gl.STATIC_DRAW);
  };
  const primitive = ({ attributes, indices, material, mode = gl.TRIANGLES }) => {
    const vertices = gl.createVertexArray();
    gl.bindVertexArray(vertices);
    for (const [place, name] of Object.keys(ATTRIBUTES).entries()) {
      if (attributes[name] === undefined) continue;
      const values = model.array(attributes[name]);
      fill(gl.ARRAY_BUFFER, values);
      gl.enableVertexAttribArray(place);
      gl.vertexAttribPointer(place, values.width, gl.FLOAT, false, 0, 0);
    }
    const order = Uint32Array.from(indices === undefined ? Array(model.json.accessors[attributes.POSITION].count).keys() : model.array(indices));
    fill(gl.ELEMENT_ARRAY_BUFFER, order);
    const { pbrMetallicRoughness: surface = {}, alphaMode = "OPAQUE" } = materials[material] ?? {};
    const paint = paints[textures[surface.baseColorTexture?.index]?.source] ?? paints.at(-1);
    return { vertices, paint, mode, count: order.length, tint: surface.baseColorFactor ?? [1, 1, 1, 1], cutoff: alphaMode === "OPAQUE" ? 0 : 0.3 };
  };
  return meshes.map((mesh) => mesh.primitives.map(primitive));
}

function jointsOf(model, index, world) {
  const skin = model.json.skins?.[model.json.nodes[index].skin];
  if (!skin) return [world(index)];
  const inverses = skin.inverseBindMatrices === undefined ? null : model.array(skin.inverseBindMatrices);
  return skin.joints.map((joint, row) => world(joint).multiply(inverses ? DOMMatrix.fromFloat32Array(inverses.slice(row * 16, row * 16 + 16)) : undefined));
}

/** The matrix that brings the resting model into a ball of radius 1. */
function frame(model, drawn) {
  const world = model.pose(-1, 0);
  const [low, high] = [Array(3).fill(Infinity), Array(3).fill(-Infinity)];
  for (const [index, node] of drawn) {
    const joints = jointsOf(model, index, world);
    for (const { attributes } of model.json.meshes[node.mesh].primitives) {
      const points = model.array(attributes.POSITION);
      const owners = joints.length > 1 && model.array(attributes.JOINTS_0);
      for (let at = 0, count = points.length / 3; at < count; at += Math.ceil(count / 5000)) {
        const { x, y, z } = new DOMPoint(...points.subarray(at * 3, at * 3 + 3)).matrixTransform(joints[owners ? owners[at * 4] : 0]);
        [x, y, z].forEach((value, axis) => ([low[axis], high[axis]] = [Math.min(low[axis], value), Math.max(high[axis], value)]));
      }
    }
  }
  const radius = Math.hypot(...high.map((value, axis) => value - low[axis])) / 2;
  return new DOMMatrix().scale3d(1 / radius).translate(...high.map((value, axis) => -(value + low[axis]) / 2));
}
