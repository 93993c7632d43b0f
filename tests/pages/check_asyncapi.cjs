// Prints what AsyncAPI's own parser makes of the document on standard input.
const { Parser } = require("@asyncapi/parser");

new Parser().parse(require("node:fs").readFileSync(0, "utf8")).then(({ document, diagnostics }) => {
  const channels = document
    ?.channels()
    .map((channel) => [channel.address(), channel.messages().map((m) => m.name())]);
  const errorsAndWarnings = diagnostics.filter(({ severity }) => severity <= 1);
  const problems = errorsAndWarnings.map(({ path, message }) => `${path.join(".")}: ${message}`);
  console.log(JSON.stringify({ channels: Object.fromEntries(channels ?? []), problems }));
});
