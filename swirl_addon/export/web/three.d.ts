// $notice
import type { BufferGeometry, Color, ColorRepresentation, Group, IUniform, Mesh, Object3DEventMap, ShaderMaterial } from "three";

export interface Settings {
  openSeconds: number;
  closeSeconds: number;
  /** From 0, which is closed, to 1. */
  strengthCurve: (progress: number) => number;
  radiusCurve: (progress: number) => number;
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

export class SwirlObject extends Group<Object3DEventMap & { opened: {}; closed: {} }> {
  private constructor();
  color: Color;
  /** 0 is closed and 1 is open. */
  readonly progress: number;
  readonly uniforms: Record<string, IUniform>;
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
export const sources: Partial<Record<"sheet" | "live", { kind: string }>>;

export function create(
  settings?: Partial<Settings> & { source?: "sheet" | "live"; startsOpen?: boolean; color?: ColorRepresentation },
): Promise<SwirlObject>;
export function createParticles(settings?: { count?: number; life?: number; speed?: number; size?: number }): Promise<SwirlParticles>;
export function load(kind?: string): Promise<SwirlEffect>;
