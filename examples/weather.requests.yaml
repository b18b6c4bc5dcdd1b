# mcpscope test examples/weather.requests.yaml -- mcpscope serve examples/weather.yaml --stdio
format: 1
requests:
  - name: Oslo has snow
    tool: forecast
    arguments: { city: Oslo }
    expect:
      text: Snow

  - name: An unknown place is the tool's own error
    tool: forecast
    arguments: { city: Atlantis }
    expect:
      isError: true
      text: { $contains: No station }

  - name: The station has a plausible reading
    tool: station
    expect:
      structuredContent:
        celsius: { $gt: -90, $lt: 60 }
    keep: { station: structuredContent.name }

  - name: Its history can be read
    resource: weather://history/{{station}}
    expect:
      text: { $matches: "mild in \\w+" }

  - name: An unknown prompt is refused
    prompt: poem
    expect:
      error: { code: -32602 }
