import type { StepInputs } from "../../components/model/step-inputs";
import type { Io } from "../remote/io";
import { bootstrap } from "./bootstrap/bootstrap";
import { installHostKeys } from "./bootstrap/host-keys";
import { reach } from "./hub/reach";
import { convergeControlPlane } from "./membership/control-plane";
import { look } from "./observe";
import { firstBackup } from "./restore/backup";
import { restore } from "./restore/restore";
import { addressGuard, guard } from "./retire/guard";
import { retire } from "./retire/retire";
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
  reach,
  guard,
  "address-guard": addressGuard,
};
