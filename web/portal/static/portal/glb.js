// Reads a GLB that the server has already checked, and poses its nodes.

const COMPONENTS = {
  5120: ["getInt8", 1, 127], 5121: ["getUint8", 1, 255], 5122: ["getInt16", 2, 32767],
  5123: ["getUint16", 2, 65535], 5125: ["getUint32", 4, 1], 5126: ["getFloat32", 4, 1],
};
const WIDTHS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };

const embedded = (uri) => Uint8Array.from(atob(uri.split(",")[1]), (letter) => letter.charCodeAt(0));

export class Glb {
  constructor(file) {
    const length = new DataView(file).getUint32(12, true);
    this.json = JSON.parse(new TextDecoder().decode(new Uint8Array(file, 20, length)));
    this.buffers = this.json.buffers.map(({ uri }) => (uri ? embedded(uri) : new Uint8Array(file, 28 + length)));
    this.arrays = [];
    this.parents = new Map(this.json.nodes.flatMap(({ children = [] }, index) => children.map((child) => [child, index])));
  }

  view(index) {
    const { buffer, byteOffset = 0, byteLength } = this.json.bufferViews[index];
    return this.buffers[buffer].subarray(byteOffset, byteOffset + byteLength);
  }

  image(index) {
    const { uri, bufferView } = this.json.images[index];
    return createImageBitmap(new Blob([uri ? embedded(uri) : this.view(bufferView)]), { premultiplyAlpha: "none" });
  }

  /** An accessor as floats, with its `width`. */
  array(index) {
    if (this.arrays[index]) return this.arrays[index];
    const { bufferView, byteOffset = 0, componentType, count, type, normalized } = this.json.accessors[index];
    const [read, size, most] = COMPONENTS[componentType];
    const width = WIDTHS[type];
    const values = Object.assign(new Float32Array(count * width), { width });
    if (bufferView !== undefined) {
      const bytes = this.view(bufferView);
      const data = new DataView(bytes.buffer, bytes.byteOffset + byteOffset);
      const stride = this.json.bufferViews[bufferView].byteStride || width * size;
      for (let at = 0; at < values.length; at++) {
        values[at] = data[read](Math.floor(at / width) * stride + (at % width) * size, true) / (normalized ? most : 1);
      }
    }
    return (this.arrays[index] = values);
  }

  /** A function that gives each node's place in the world at that time in a clip. */
  pose(clipIndex, seconds) {
    const nodes = this.json.nodes.map((node) => ({ ...node }));
    const { channels = [], samplers = [] } = this.json.animations?.[clipIndex] ?? {};
    const length = samplers.reduce((most, { input }) => Math.max(most, this.array(input).at(-1)), 1e-6);
    for (const { sampler, target } of channels) {
      if (nodes[target.node] && target.path !== "weights") {
        nodes[target.node][target.path] = this.sample(samplers[sampler], seconds % length);
      }
    }
    const world = (index) => {
      const parent = this.parents.get(index);
      return (nodes[index].world ??= (parent === undefined ? new DOMMatrix() : world(parent)).multiply(local(nodes[index])));
    };
    return world;
  }

  sample({ input, output, interpolation }, time) {
    const [times, keys] = [this.array(input), this.array(output)];
    const key = (index) => {
      const row = interpolation === "CUBICSPLINE" ? index * 3 + 1 : index;
      return [...keys.subarray(row * keys.width, (row + 1) * keys.width)];
    };
    const next = times.findIndex((moment) => moment > time);
    if (next <= 0) return key(next ? times.length - 1 : 0);
    const [from, to] = [key(next - 1), key(next)];
    const share = interpolation === "STEP" ? 0 : (time - times[next - 1]) / (times[next] - times[next - 1]);
    const longWay = keys.width === 4 && from.reduce((sum, value, axis) => sum + value * to[axis], 0) < 0;
    return from.map((value, axis) => value + share * ((longWay ? -to[axis] : to[axis]) - value));
  }
}

function local({ matrix, translation = [0, 0, 0], rotation: [x, y, z, w] = [0, 0, 0, 1], scale = [1, 1, 1] }) {
  if (matrix) return new DOMMatrix(matrix);
  const degrees = (360 / Math.PI) * Math.atan2(Math.hypot(x, y, z), w);
  return new DOMMatrix().translate(...translation).rotateAxisAngle(x, y, z, degrees).scale(...scale);
}
