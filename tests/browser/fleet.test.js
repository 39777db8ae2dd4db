import { api, follow, provider, release, shows, walk } from "./support.js";

walk("the fleet page names the consumer that a release hits, and what blocks it", async (page) => {
  const barn = (...attributes) => provider({ farm_barn: attributes });
  await release("acme/herd", { "1.0.0": barn("hay", "oats"), "1.1.0": barn("hay", "oats", "door"), "2.0.0": barn("hay", "door") });
  for (const [name, version, path] of [["dairy", "1.0.0", "hay"], ["stable", "1.0.0", "oats"], ["yard", "1.1.0", "door"]]) {
    const footprint = { entities: [{ entity: { kind: "resource", name: "farm_barn" }, sets: [path] }] };
    await api("PUT", `usage?consumer=farm/${name}`, { dependencies: [{ subject: "acme/herd", version, footprint }] });
  }
  await follow(page, "Fleet");
  await shows(
    page,
    "2.0.0 may hit 1 of 3 consumers",
    "farm/dairy 1.0.0 2.0.0 compatible",
    "farm/stable 1.0.0 1.1.0 breaking 2.0.0: farm_barn oats was removed",
    "farm/yard 1.1.0 2.0.0 compatible",
  );
  await follow(page, "2.0.0");
  await shows(page, "Used by farm/stable");
  await follow(page, "History");
  await shows(page, "Who uses this farm/stable sets it, on 1.0.0");
});
