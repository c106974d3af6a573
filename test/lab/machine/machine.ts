import type { ChildProcess } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Instance } from "../cloud/model";
import { remove } from "../host/cache";
import { Host } from "../network/host";
import type { Router } from "../network/router";
import { LAB, LOGS, STATE } from "../paths";
import { eventually, exitStatus, run, start } from "../process";
import { serveMetadata } from "./metadata";
import { hostnameOf, seed } from "./seed";

interface Boot {
  starts: number;
  host: Host;
  process: ChildProcess;
  ended: Promise<number>;
  stopMetadata: () => void;
  /** The volumes that have a device file. */
  devices: Instance["volumes"];
}

/** One EC2 instance: a disk that lasts until it is terminated, and namespaces that last for one boot. */
export class Machine {
  /** False after `lab power-off`, of which EC2 knows nothing. */
  powered = true;
  private readonly disk: string;
  private boot?: Boot;

  constructor(
    private readonly id: string,
    private readonly router: Router,
    private readonly layers: string,
  ) {
    this.disk = join(STATE, "disks", id);
  }

  async sync(instance: Instance): Promise<void> {
    if (this.boot) await this.reap(this.boot, instance);
    // Starting a stopped instance gives it new hardware.
    if (instance.state === "stopped") this.powered = true;
    if (instance.state !== "running" || !this.powered) return this.halt();
    if (!this.boot) return this.start(instance);
    await this.boot.host.sync(instance.interfaces);
    await this.syncDevices(this.boot, instance);
  }

  /** The process id of the machine's systemd. */
  async pid(): Promise<number> {
    if (!this.boot) throw new Error(`${this.id} is not running.`);
    const read = async (): Promise<number> => {
      const pid = Number(readFileSync(join(this.disk, "pid"), "utf8"));
      if (!pid) throw new Error("it has not started systemd");
      return pid;
    };
    return eventually(`${this.id} to boot`, read, 30);
  }

  async delete(): Promise<void> {
    await this.halt();
    await remove(this.disk);
  }

  private async start(instance: Instance): Promise<void> {
    const logs = join(LOGS, this.id);
    mkdirSync(logs, { recursive: true });
    if (!existsSync(this.disk)) seed(join(this.disk, "upper"), instance, this.router.vpc);
    rmSync(join(this.disk, "pid"), { force: true });

    const host = new Host(this.id, this.router, "machine");
    // As if br_netfilter were not loaded; the image's modprobe turns it on.
    await host.namespace.create("bridge.bridge-nf-call-iptables=0");
    await host.sync(instance.interfaces);
    const stopMetadata = await serveMetadata(host.namespace, this.id);
    const script = join(LAB, "machine/boot.sh");
    const command = host.namespace.command(script, this.id, hostnameOf(instance), this.disk, logs, this.layers);
    const process = start(command, join(logs, "boot.log"));
    this.boot = { starts: instance.starts, host, process, ended: exitStatus(process), stopMetadata, devices: [] };
  }

  private async syncDevices(boot: Boot, { volumes }: Instance): Promise<void> {
    if (isDeepStrictEqual(boot.devices, volumes)) return;
    const root = `/proc/${await this.pid()}/root`;
    for (const { path } of boot.devices) rmSync(root + path, { force: true });
    for (const { path, loopDevice } of volumes) await run(["cp", "--archive", loopDevice, root + path]);
    boot.devices = volumes;
  }

  /** Clears away a boot that is over. */
  private async reap({ process, starts }: Boot, instance: Instance): Promise<void> {
    const ended = process.exitCode !== null || process.signalCode !== null;
    if (!ended && starts === instance.starts) return;
    await this.halt();
    // The kernel reports a reboot from inside as SIGHUP. After any other end the machine stays off.
    if (!ended || process.signalCode === "SIGHUP") return;
    this.powered = false;
    if (process.exitCode) throw new Error(`${this.id} failed: see ${join(LOGS, this.id)}/{boot,console}.log`);
  }

  private async halt(): Promise<void> {
    if (!this.boot) return;
    const { host, process, ended, stopMetadata } = this.boot;
    this.boot = undefined;
    // The cable first, or the kernel would politely close every connection.
    await host.delete();
    stopMetadata();
    process.kill("SIGKILL");
    await ended;
    await run([join(LAB, "host/cgroup.sh"), "remove", this.id]);
  }
}
