// Builds image layers from the recipes in layers/.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { part, run } from "./cache";

const recipes = join(__dirname, "layers");
const installer = join(__dirname, "install-stripped.sh");

/** Builds the layer of that name, with programs added in /usr/local/bin, and returns its folder. */
export type LayerBuilder = (name: string, ...programs: string[]) => Promise<string>;

export async function layerBuilder(cache: string): Promise<LayerBuilder> {
  const unpack = join(recipes, "debian.sh");
  const debian = await part(cache, "debian", { files: [unpack] }, (out) => run(unpack, [out]));

  return (name, ...programs) => {
    const pack = join(recipes, "pack.sh");
    const recipe = join(recipes, name);
    // A layer that is only its programs needs no recipe.
    const files = [pack, installer, ...(programs.length > 0 && !existsSync(recipe) ? [] : [recipe]), ...programs];
    return part(cache, `layer-${name}`, { files, values: debian }, (out) =>
      run(pack, [out, recipe, ...programs], { DEBIAN: debian }),
    );
  };
}
