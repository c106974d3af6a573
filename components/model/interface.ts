// What a Cluster takes and gives.
import { outputsSchema } from "./outputs";
import { settingsSchema } from "./settings";
import { type ObjectShape, shapeOf } from "./shapes";

export const settingsShape = shapeOf(settingsSchema, "Settings") as ObjectShape;
export const outputsShape = shapeOf(outputsSchema, "OutputValues") as ObjectShape;
