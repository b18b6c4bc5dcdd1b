format: 1
name: shop
version: 2.0.0
instructions: Sells things.
tools:
  - name: price
    inputSchema:
      type: object
      properties: { sku: { type: string }, count: { type: integer }, ship: { type: object } }
    responses:
      - when: { sku: A, count: { $gte: 10 } }
        structuredContent: { sku: "{{sku}}", count: "{{count}}", note: "{{count}} to {{ship.city}}" }
      - when: { sku: { $matches: "^X\\d$" } }
        error: { code: -32001, message: "No {{sku}}", data: { sku: "{{sku}}" } }
      - when: { sku: B }
        isError: true
        text: Sold out
      - when: { sku: C }
        text: A picture of \{{sku}}
        content: [{ type: image, data: AAAA, mimeType: image/png }]
      - when: { sku: D }
        result: { content: [{ type: text, text: "{{sku}}" }], extra: 9007199254740995 }
  - name: order
    responses:
      - sequence:
          - elicit: { message: Sure?, requestedSchema: { type: object, properties: { note: { type: string } } } }
            declined: { text: Not ordered }
            text: "Ordered: {{$elicit.content.note}}"
          - text: Shipped
          - text: Delivered
  - name: restock
    responses:
      - { logs: [Counting, { level: error, data: { shelf: 3 } }], progress: [One, Two], delayMs: 30, text: Done }
  - name: describe
    responses:
      - { roots: true, sample: { prompt: "Describe {{$roots.0.uri}}" }, text: "{{$sample.content.text}}" }
  - name: stock
    outputSchema:
      type: object
      properties: { left: { type: integer, minimum: 3 }, state: { enum: [open, shut] } }
      required: [left, state]
  - name: bare
resources:
  - { uri: "shop://hours", text: 9 to 5, mimeType: text/plain }
  - { uri: "shop://logo", blob: AAAA }
templates:
  - uriTemplate: shop://item/{sku}
    completions: { sku: [A1, B2] }
    responses: [{ when: { sku: A1 }, text: "Item {{sku}}" }]
prompts:
  - name: review
    arguments: [{ name: sku, required: true }]
    messages:
      - text: Review {{sku}}
      - { role: assistant, content: { type: text, text: Gladly } }
faults:
  - latency:ms=1,tool=bare
  - { id: http-500, method: nothing/ever, nth: 2 }
