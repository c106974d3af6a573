// GitHub's REST API, for one repository.
import { z } from "zod";

const pageSize = 100;

export class GitHub {
  constructor(
    private readonly repositoryUrl: string,
    private readonly token: string,
  ) {}

  async request(method: "GET" | "POST" | "PATCH", path: string, body?: object): Promise<unknown> {
    const response = await fetch(`${this.repositoryUrl}/${path}`, {
      method,
      headers: { authorization: `Bearer ${this.token}`, accept: "application/vnd.github+json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(30_000),
    });
    if (response.ok) return response.json();
    const fix = response.status < 500 ? "Give the job `pull-requests: write`." : "Run the job again.";
    throw new Error(`GitHub answered ${response.status} to ${method} ${path}. ${fix}`);
  }

  async list<Item>(path: string, item: z.ZodType<Item>, query: Record<string, string> = {}): Promise<Item[]> {
    const items: Item[] = [];
    for (let page = 1; items.length === (page - 1) * pageSize; page++) {
      const search = new URLSearchParams({ ...query, per_page: String(pageSize), page: String(page) });
      items.push(...z.array(item).parse(await this.request("GET", `${path}?${search}`)));
    }
    return items;
  }
}
