// `kubeadm-aws`, or `npm run cluster`.
import { reason } from "../remote/errors";
import { program } from "./program";

program.parseAsync().catch((error: unknown) => program.error(reason(error)));
