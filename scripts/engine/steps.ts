import type { StepInputs } from "../../components/model/step-inputs";
import type { Io } from "../remote/io";
import { bootstrap } from "./bootstrap/bootstrap";
import { installHostKeys } from "./bootstrap/host-keys";
import { convergeControlPlane } from "./control-plane/control-plane";
import { look } from "./drift";
import { reach } from "./hub/reach";
import { verify } from "./network/verify";
import { firstBackup } from "./restore/backup";
import { restore } from "./restore/restore";
import { addressGuard, groupGuard, guard } from "./retire/guard";
import { retire } from "./retire/retire";
import { convergeSystem } from "./system/system";
import { convergeWorkers } from "./workers/workers";

export const steps: { [Kind in keyof StepInputs]: (io: Io, input: StepInputs[Kind]) => Promise<unknown> } = {
  look,
  "host-keys": installHostKeys,
  bootstrap,
  restore,
  backup: firstBackup,
  "control-plane": convergeControlPlane,
  workers: convergeWorkers,
  retire,
  system: convergeSystem,
  verify,
  reach,
  guard,
  "address-guard": addressGuard,
  "group-guard": groupGuard,
};
