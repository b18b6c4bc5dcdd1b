# yaml-language-server: $schema=./mock-file.schema.json
# A server that takes its time, asks questions and sometimes fails: for testing what a client does then.
format: 1
name: deploys

tools:
  - name: deploy
    description: Deploys a service, once the user agrees.
    inputSchema:
      type: object
      properties:
        service: { type: string }
        replicas: { type: integer }
      required: [service]
    responses:
      - when: { replicas: { $gt: 10 } }
        error: { code: -32602, message: "{{replicas}} replicas is over the quota." }
      - elicit:
          message: Deploy {{service}}?
          requestedSchema:
            type: object
            properties:
              reason: { type: string }
        declined: { text: Nothing was deployed. }
        logs: ["Deploying {{service}}"]
        progress: [Building, Uploading, Starting]
        delayMs: 1200
        text: "Deployed {{service}}: {{$elicit.content.reason}}"

  - name: status
    description: Says how the last deploy is doing.
    annotations: { readOnlyHint: true }
    responses:
      - sequence:
          - structuredContent: { state: starting }
          - structuredContent: { state: starting }
          - structuredContent: { state: healthy }

faults:
  - { id: latency, ms: 150, method: tools/call }
  - { id: http-503, tool: status, nth: 2 }
