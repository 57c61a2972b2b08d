// $notice
//
//   const effect = await create();
//   scene.add(effect);
//   effect.play();  // or open(), and later close()
//   effect.update(secondsSinceLastFrame);  // before each render
import * as THREE from "three";

const vertexShader = /* glsl */ `
$vertex`;

export const kinds = {
$kinds
};

const parts = {
$parts
};

export const sources = {
$sources
};

// Instances share each texture, and the last one to go frees it.
const loading = new Map();
const users = new Map();

async function texturesOf(kind) {
  const entries = Object.entries(kind.textures).map(async ([key, file]) => {
    if (!loading.has(file.url.href)) loading.set(file.url.href, loadTexture(file));
    return [key, await loading.get(file.url.href)];
  });
  return Object.fromEntries(await Promise.all(entries));
}

function chosen(table, name) {
  if (Object.hasOwn(table, name)) return table[name];
  throw new Error(`Nothing is named $${name}: choose from $${Object.keys(table).join(", ")}`);
}

async function loadTexture({ url, role, srgb, mips, nearest }) {
  const texture = await new THREE.TextureLoader().loadAsync(url.href);
  texture.colorSpace = srgb ? THREE.SRGBColorSpace : THREE.NoColorSpace;
  texture.wrapS = texture.wrapT = role === "noise" ? THREE.RepeatWrapping : THREE.ClampToEdgeWrapping;
  texture.generateMipmaps = mips;
  texture.magFilter = nearest ? THREE.NearestFilter : THREE.LinearFilter;
  texture.minFilter = mips ? THREE.LinearMipmapLinearFilter : texture.magFilter;
  texture.anisotropy = mips ? 8 : 1;
  return texture;
}

export class SwirlEffect extends THREE.Mesh {
  #kind;
  #textures;
  #playing = null;
  #elapsed = 0;

  constructor(kind, textures) {
    const values = { time: 0, modulate: [1, 1, 1, 1], screen_size: new THREE.Vector2(1, 1) };
    Object.assign(values, { screen_texture: null, depth_texture: null }, structuredClone(kind.defaults), textures);
    const lights = kind.isLit ? THREE.UniformsUtils.clone(THREE.UniformsLib.lights) : {};
    const material = new THREE.ShaderMaterial({
      lights: kind.isLit,
      vertexShader: kind.vertexShader ?? vertexShader,
      fragmentShader: kind.fragmentShader,
      defines: kind.onScreen ? { SWIRL_ON_SCREEN: 1 } : {},
      uniforms: Object.fromEntries(Object.entries(values).map(([key, value]) => [key, { value }])),
      transparent: true,
      depthWrite: false,
      depthTest: kind.depthTest,
      side: THREE.DoubleSide,
      forceSinglePass: true,
      blending: THREE.CustomBlending,
      blendSrc: kind.multiplies ? THREE.DstColorFactor : THREE.OneFactor,
      blendDst: kind.multiplies ? THREE.ZeroFactor : THREE.OneMinusSrcAlphaFactor,
      blendSrcAlpha: kind.multiplies ? THREE.ZeroFactor : THREE.OneFactor,
      blendDstAlpha: kind.multiplies ? THREE.OneFactor : THREE.OneMinusSrcAlphaFactor,
    });
    Object.assign(material.uniforms, lights);
    super(new THREE.PlaneGeometry(...kind.size), material);
    this.#kind = kind;
    this.#textures = textures;
    for (const texture of Object.values(textures)) users.set(texture, (users.get(texture) ?? 0) + 1);
    this.uniforms = material.uniforms;
    this.frustumCulled = !kind.onScreen;
    const [first] = Object.keys(kind.plays);
    if (first) this.play(first);
  }

  /** Starts one of the kind's `plays` from its beginning. */
  play(name = Object.keys(this.#kind.plays)[0]) {
    if (!Object.hasOwn(this.#kind.plays, name)) throw new Error(`No animation named $${name}`);
    this.#playing = this.#kind.plays[name];
    this.#elapsed = 0;
    if (this.uniforms.auto_play) this.uniforms.auto_play.value = 0;
    this.update(0);
  }

  /** Leaves `frame` or `progress` for you to set. */
  stop() {
    this.#playing = null;
    if (this.uniforms.auto_play) this.uniforms.auto_play.value = 0;
  }

  get finished() {
    return !!this.#playing && !this.#playing.loop && this.#elapsed >= this.#playing.seconds;
  }

  update(seconds) {
    this.uniforms.time.value += seconds;
    if (!this.#playing) return;
    this.#elapsed += seconds;
    if (this.finished && this.#playing.next) {
      this.#elapsed -= this.#playing.seconds;
      this.#playing = this.#kind.plays[this.#playing.next];
    }
    const { key, start, end, loop } = this.#playing;
    const share = this.#elapsed / this.#playing.seconds;
    this.uniforms[key].value = start + (end - start) * (loop ? share % 1 : Math.min(share, 1));
  }

  clone() {
    const copy = new this.constructor(this.#kind, this.#textures);
    THREE.Object3D.prototype.copy.call(copy, this);
    copy.copyUniforms(this);
    [copy.#playing, copy.#elapsed] = [this.#playing, this.#elapsed];
    return copy;
  }

  copyUniforms(other) {
    for (const [key, { value }] of Object.entries(other.uniforms)) {
      if (key.startsWith("screen_") || key in THREE.UniformsLib.lights) continue;
      this.uniforms[key].value = value?.isTexture ? value : (value?.clone?.() ?? structuredClone(value));
    }
  }

  onBeforeRender(renderer) {
    const { screen_size: { value: size }, screen_texture: screen } = this.uniforms;
    const target = renderer.getRenderTarget();
    const type = target ? target.texture.type : THREE.UnsignedByteType;
    if (target) size.set(target.width, target.height);
    else renderer.getDrawingBufferSize(size);
    if (!this.#kind.readsScreen) return;
    // Copies what has been drawn so far, for the shader to bend.
    const old = screen.value;
    if (old?.image.width !== size.x || old.image.height !== size.y || old.type !== type) {
      old?.dispose();
      screen.value = new THREE.FramebufferTexture(size.x, size.y);
      screen.value.type = type;
      screen.value.minFilter = screen.value.magFilter = THREE.LinearFilter;
    }
    renderer.copyFramebufferToTexture(screen.value);
  }

  dispose() {
    for (const texture of Object.values(this.#textures)) {
      users.set(texture, Math.max(users.get(texture) - 1, 0));
      if (!users.get(texture)) texture.dispose();
    }
    this.uniforms.screen_texture.value?.dispose();
    this.material.dispose();
    this.geometry.dispose();
  }
}

export async function load(name = "flipbook") {
  return new SwirlEffect(chosen(kinds, name), await texturesOf(kinds[name]));
}

$objects
