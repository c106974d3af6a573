// Usage: tsx scripts/price-table.ts EC2_SHOP_DATA SPOT_ADVISOR_JSON SPOT_DATE. Writes the regions' prices. docs/plan.md
// names the sources.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { instanceTypes } from "../components/review/instance-types";
import { familyOf, type PriceTable, referenceType, type RegionPrices } from "../components/review/prices";

const priceList = z.object({
  manifest: z.object({ hawkFilePublicationDate: z.string() }),
  regions: z.record(
    z.string(),
    z.record(z.string(), z.object({ price: z.coerce.number(), "Instance Type": z.string().optional() })),
  ),
});
const advice = z.object({
  spot_advisor: z.record(z.string(), z.object({ Linux: z.record(z.string(), z.object({ s: z.number() })) })),
});

const read = <Shape>(schema: z.ZodType<Shape>, file: string): Shape =>
  schema.parse(JSON.parse(readFileSync(file, "utf8")));

const [data, spotFile, spotDate] = z.tuple([z.string(), z.string(), z.iso.date()]).parse(process.argv.slice(2));
const disks = read(priceList, join(data, "ebs/ebs.json")).regions;
const savings = read(advice, spotFile).spot_advisor;
const families = [...new Set([...instanceTypes.keys()].map(familyOf))].sort();

function pricesOf(region: string): RegionPrices {
  const { manifest, regions } = read(priceList, join(data, `ec2/${region}-ondemand.json`));
  const [location = "", offers = {}] = Object.entries(regions)[0] ?? [];
  const hourly = new Map(Object.values(offers).map((offer) => [offer["Instance Type"], offer.price]));
  const spot = Object.entries(savings[region]?.Linux ?? {}).filter(([type]) => instanceTypes.has(type));
  const rows = families.flatMap((family) => {
    const price = hourly.get(referenceType(family));
    const saving = Math.max(0, ...spot.filter(([type]) => familyOf(type) === family).map(([, { s }]) => s));
    return price ? [[family, [price, saving]] as const] : [];
  });
  return {
    date: manifest.hawkFilePublicationDate.slice(0, 10),
    gp3Gb: disks[location]?.["Storage General Purpose gp3 GB Mo"]?.price,
    families: Object.fromEntries(rows.map(([family, row]) => [family, [...row]])),
  };
}

// Local Zones and GovCloud have longer names.
const regions = readdirSync(join(data, "ec2")).flatMap(
  (file) => /^([a-z]+-[a-z]+-\d)-ondemand\.json$/.exec(file)?.[1] ?? [],
);
const table: PriceTable = {
  spotDate,
  regions: Object.fromEntries(regions.sort().map((region) => [region, pricesOf(region)])),
};
writeFileSync(join(__dirname, "../components/review/price-table.json"), `${JSON.stringify(table, null, 2)}\n`);
