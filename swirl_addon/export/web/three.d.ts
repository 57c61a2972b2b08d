// $notice
import type { BufferGeometry, Color, ColorRepresentation, Group, IUniform, Mesh, Object3DEventMap, ShaderMaterial } from "three";

export interface Settings {
  openSeconds: number;
  closeSeconds: number;
  /** From 0, which is closed, to 1. Without one, it follows the keys that it had in Blender. */
  strengthCurve: ((progress: number) => number) | null;
  radiusCurve: ((progress: number) => number) | null;
  /** Starts the swirl at a random moment, so that copies differ. */
  varies: boolean;
  /** Once it has finished, it leaves its parent and is disposed of. */
  freeWhenFinished: boolean;
  /** The speed of the swirl. It can change at any moment. */
  timeScale: number;
  intensity: number;
  /** 0 for no light. */
  lightEnergy: number;
  transparency: number;
  billboard: boolean;
  /** Meters over which it fades where it meets geometry. 0 saves a depth pass. */
  softFade: number;
  /** Meters down to where sparks bounce. */
  floorBelow: number;
}

export interface SwirlObject extends Settings {}

export class SwirlObject extends Group<Object3DEventMap & { opened: {}; closed: {}; finished: {} }> {
  private constructor();
  color: Color;
  /** 0 is closed and 1 is open. */
  readonly progress: number;
  readonly uniforms: Record<string, IUniform>;
  /** Seconds along its timeline. */
  readonly time: number;
  readonly duration: number;
  /** It has closed, and its last spark has died. */
  readonly finished: boolean;
  layer(name: string): Group & { readonly uniforms: Record<string, IUniform> };
  /** Plays the whole timeline once, from its start. */
  play(): void;
  /** Hides it at once, and signals nothing. */
  stop(): void;
  /** If it is not playing, it stands still there. */
  seek(seconds: number): void;
  /** Plays up to the middle, and stays there until `close()`. */
  open(): void;
  close(): void;
  update(seconds: number): void;
  clone(): this;
  dispose(): void;
}

export class SwirlEffect extends Mesh<BufferGeometry, ShaderMaterial> {
  protected constructor();
  readonly uniforms: Record<string, IUniform>;
  readonly finished: boolean;
  play(name?: string): void;
  stop(): void;
  update(seconds: number): void;
  clone(): this;
  dispose(): void;
}

export class SwirlParticles extends SwirlEffect {}

export const kinds: Record<string, { size: [number, number] }>;
export const sources: Partial<Record<"sheet" | "live" | "layers", { duration: number }>>;

export function create(
  settings?: Partial<Settings> & { source?: "sheet" | "live"; startsOpen?: boolean; autoplay?: boolean; color?: ColorRepresentation },
): Promise<SwirlObject>;
export function createParticles(settings?: { count?: number; life?: number; speed?: number; size?: number }): Promise<SwirlParticles>;
export function load(kind?: string): Promise<SwirlEffect>;
