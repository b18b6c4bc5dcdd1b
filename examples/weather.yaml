# yaml-language-server: $schema=./mock-file.schema.json
# mcpscope serve examples/weather.yaml
format: 1
name: weather
instructions: Forecasts for any city. Oslo always has snow.

tools:
  - name: forecast
    description: Tomorrow's weather in a city.
    annotations: { readOnlyHint: true }
    inputSchema:
      type: object
      properties:
        city: { type: string }
      required: [city]
    responses:
      - when: { city: Oslo }
        text: Snow
      - when: { city: Atlantis }
        isError: true
        text: No station reports from {{city}}.
      - text: Sunny in {{city}}

  # With no response, the answer is made from outputSchema.
  - name: station
    description: The nearest station's last reading.
    annotations: { readOnlyHint: true }
    outputSchema:
      type: object
      properties:
        name: { type: string, examples: [Blindern] }
        celsius: { type: number, examples: [-3.5] }
      required: [name, celsius]

resources:
  - uri: weather://about
    name: about
    mimeType: text/markdown
    text: All of these forecasts are **made up**.

templates:
  - uriTemplate: weather://history/{city}
    name: history
    completions: { city: [Oslo, Lima, Perth] }
    text: It has been mild in {{city}}.

prompts:
  - name: packing_list
    arguments: [{ name: city, required: true }]
    text: What should I pack for {{city}}?
