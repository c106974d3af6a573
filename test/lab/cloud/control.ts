// The other end of the `lab` command. A request is answered when its effect is complete.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { messageOf } from "../process";
import { changeState, interrupt, publishImage, setShortage } from "./api";
import type { Datacentre } from "./datacentre";
import { inventory } from "./inventory";
import type { Instance } from "./model";

/** A Node's name ends with its instance's id. */
export function findInstance(instances: Instance[], node: string): Instance {
  const found = instances.find(({ id, state }) => state !== "terminated" && (node === id || node.endsWith(`-${id}`)));
  if (!found) throw new Error(`No machine is named "${node}". Give a Node's name or an instance id.`);
  return found;
}

async function perform(datacentre: Datacentre, action: string, node: string): Promise<unknown> {
  if (action === "inventory") return inventory(datacentre);
  if (action === "publish-image") return publishImage();
  if (action === "shortage") return setShortage(node);

  const instance = findInstance((await datacentre.sync()).instances, node);
  const machine = datacentre.machines.get(instance.id);
  if (!machine) throw new Error(`${node} has just been terminated.`);
  switch (action) {
    case "pid":
      return machine.pid();
    case "power-off":
    case "power-on":
      if (instance.state !== "running") throw new Error(`${node} is stopped in EC2: use "lab start".`);
      machine.powered = action === "power-on";
      break;
    case "start":
      await changeState(instance, "Start");
      break;
    case "stop":
      await changeState(instance, "Stop");
      break;
    case "interrupt":
      await interrupt(instance);
      break;
    case "terminate":
      await changeState(instance, "Terminate");
      break;
    default:
      throw new Error(`There is no action "${action}".`);
  }
  await datacentre.sync();
  return undefined;
}

export async function serveControl(datacentre: Datacentre): Promise<void> {
  const server = createServer(async (request, response) => {
    try {
      const result = await perform(datacentre, request.url?.slice(1) ?? "", await text(request));
      response.end(result === undefined ? "" : JSON.stringify(result, null, 2));
    } catch (error) {
      response.writeHead(400).end(messageOf(error));
    }
  });
  await once(server.listen("/run/lab/control.sock"), "listening");
}
