// Thin wrappers round WebGL 2.

/** @typedef {Record<string, number | number[] | Float32Array>} Uniforms */

export class Program {
  #gl;
  #program;
  /** @type {Map<string, { type: number, location: WebGLUniformLocation | null }>} */
  #uniforms = new Map();

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {string} vertexSource
   * @param {string} fragmentSource
   */
  constructor(gl, vertexSource, fragmentSource) {
    const program = gl.createProgram();
    const shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((kind, index) => {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, [vertexSource, fragmentSource][index]);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      return shader;
    });
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
      throw new Error([gl.getProgramInfoLog(program), ...shaders.map((s) => gl.getShaderInfoLog(s))].join("\n"));
    }
    for (let i = 0; i < gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS); i++) {
      const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(program, i));
      this.#uniforms.set(name, { type, location: gl.getUniformLocation(program, name) });
    }
    this.#gl = gl;
    this.#program = program;
  }

  /** Makes it current and sets those of the values that it has uniforms for. @param {Uniforms} values */
  use(values) {
    const gl = this.#gl;
    gl.useProgram(this.#program);
    for (const [name, value] of Object.entries(values)) {
      const uniform = this.#uniforms.get(name);
      if (!uniform) continue;
      const { type, location } = uniform;
      if (typeof value === "number") type === gl.FLOAT ? gl.uniform1f(location, value) : gl.uniform1i(location, value);
      else if (value.length === 2) gl.uniform2fv(location, value);
      else if (value.length === 3) gl.uniform3fv(location, value);
      else gl.uniformMatrix4fv(location, false, value);
    }
  }
}

/** A texture that stays bound to one unit, and a framebuffer that draws into it. */
export class Surface {
  #gl;
  #texture;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {number} unit
   * @param {number} format
   */
  constructor(gl, unit, format) {
    this.#gl = gl;
    this.#texture = gl.createTexture();
    this.framebuffer = gl.createFramebuffer();
    this.unit = unit;
    this.format = format;
    this.size = [0, 0];
  }

  /** Gives it this size, which loses its contents if it had another. @type {(width: number, height: number) => void} */
  resize(width, height) {
    const gl = this.#gl;
    gl.activeTexture(gl.TEXTURE0 + this.unit);
    if (width === this.size[0] && height === this.size[1]) return;
    this.size = [width, height];
    gl.deleteTexture(this.#texture);
    this.#texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, this.#texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, this.format, width, height);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
  }

  /** Attaches the texture to a framebuffer, and draws there. @type {(attachment: number, framebuffer?: WebGLFramebuffer) => void} */
  drawInto(attachment, framebuffer = this.framebuffer) {
    const gl = this.#gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, attachment, gl.TEXTURE_2D, this.#texture, 0);
    gl.viewport(0, 0, this.size[0], this.size[1]);
  }
}

/**
 * Points successive attributes at the bound buffer, whose rows have `stride` floats.
 * @param {WebGL2RenderingContext} gl
 * @param {{ first: number, sizes: number[], stride: number, instanced: boolean }} layout
 */
export function setAttributes(gl, { first, sizes, stride, instanced }) {
  let offset = 0;
  sizes.forEach((size, index) => {
    gl.enableVertexAttribArray(first + index);
    gl.vertexAttribPointer(first + index, size, gl.FLOAT, false, 4 * stride, 4 * offset);
    gl.vertexAttribDivisor(first + index, Number(instanced));
    offset += size;
  });
}
