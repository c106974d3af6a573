// Stacks store this file's path and run it later, when a guard is deleted. It must never move.
require("./load.cjs").load("scripts/engine/main");
