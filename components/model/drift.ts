/** For a machine whose kubelet is silent. The API cannot tell whether it is off, or only broken or cut off. */
export function deadAdvice(nodeName: string): string {
  const slot = nodeName.replace(/-i-[0-9a-f]+$/, "");
  return `Start it, or replace it by raising slots.${slot}.generation. If it is running, raise converge.`;
}
