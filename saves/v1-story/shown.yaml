# What the release showed for this save. Never edit it.
checkpoints: {group: 93208293d1f2d6bc, waiting: c2e33a87973cb3d4, edited: 01f9d0768b1c409d, deleted: 01f9d0768b1c409d}
shown:
  saves:
  - {checkpoint: 93208293d1f2d6bc, name: 存档 group, at: '2027-01-01T00:04:05.189023+00:00', automatic: false, id: group}
  - {checkpoint: c2e33a87973cb3d4, name: 存档 waiting, at: '2027-01-01T00:04:05.409719+00:00', automatic: false, id: waiting}
  - {checkpoint: 01f9d0768b1c409d, name: 存档 edited, at: '2027-01-01T00:04:05.393639+00:00', automatic: false, id: edited}
  on opening:
    contacts:
    - {id: default, name: default, visible: true}
    - {id: ada, name: 艾达, visible: true}
    - {id: bo, name: Bo, visible: true}
    - id: crew
      name: crew
      visible: true
      members: [ada, bo]
    turns: []
    bubbles:
    - {id: a2d24b3b5e3a76bf, contact: crew, role: ai, at: '2027-01-01T00:04:05.186Z', status: done, text: Dinner is at eight.,
      speaker: bo}
    - id: 6c8322548e5c2d38
      contact: default
      role: player
      at: '2027-01-01T00:04:05.222Z'
      status: done
      text: tea
      branches: {index: 1, count: 2}
    - {id: 6c8322548e5c2d38.r, contact: default, role: ai, at: '2027-01-01T00:04:05.222Z', status: done, text: It is on already.,
      provider: deepseek, model: deepseek-flash, ms: 12, ending: done}
    - id: d9b202cac4c3a910
      contact: crew
      role: player
      at: '2027-01-01T00:04:05.241Z'
      status: done
      text: Roll call
      branches: {index: 1, count: 2}
    - {id: d9b202cac4c3a910.r, contact: crew, role: ai, at: '2027-01-01T00:04:05.242Z', status: done, text: Present., speaker: ada,
      provider: deepseek, model: deepseek-flash, ms: 13, ending: done}
    - {id: d9b202cac4c3a910.2.r, contact: crew, role: ai, at: '2027-01-01T00:04:05.254Z', status: done, text: Me too., speaker: bo,
      provider: deepseek, model: deepseek-flash, ms: 23, ending: done}
    - id: 0fc39b4d04ebb767
      contact: bo
      role: player
      at: '2027-01-01T00:04:05.330Z'
      status: done
      text: a map
      branches: {index: 2, count: 3}
    - {id: 0fc39b4d04ebb767.r, contact: bo, role: ai, at: '2027-01-01T00:04:05.331Z', status: done, text: As I said., provider: deepseek,
      model: deepseek-flash, ms: 12, ending: done}
    - id: 90733172a2b60fb2
      contact: ada
      role: player
      at: '2027-01-01T00:04:05.371Z'
      status: done
      text: a gem
      branches: {index: 1, count: 2}
    - id: 90733172a2b60fb2.r
      contact: ada
      role: ai
      at: '2027-01-01T00:04:05.371Z'
      status: done
      text: Here.
      provider: deepseek
      model: deepseek-flash
      ms: 14
      ending: done
      parts:
      - {type: text, text: Here.}
      - type: command
        call: 65a562b3aa6c320d
        name: GiveItem
        args: {item: Gem}
        status: ok
    - {id: 67927f2d9a050523, contact: bo, role: ai, at: '2027-01-01T00:04:05.405Z', status: done, text: Good morning.}
    history: ['crew ai: Dinner is at eight.', 'default player: tea', 'default ai: It is on already.', 'crew player: Roll call',
      'crew ai: Present.', 'crew ai: Me too.', 'bo player: a map', 'bo ai: As I said.', 'ada player: a gem', 'ada ai: Here.',
      'bo ai: Good morning.']
    search: []
    facts:
      default: {hour: 6}
      ada: {hour: 6}
      bo: {hour: 6}
      crew: {hour: 6}
    tables:
      default: []
      ada: []
      bo: []
      crew: []
  group:
    contacts:
    - {id: default, name: default, visible: true}
    - {id: ada, name: 艾达, visible: true}
    - {id: bo, name: Bo, visible: true}
    - id: crew
      name: crew
      visible: true
      members: [ada, bo]
    turns: []
    bubbles:
    - {id: 6a01e3b1d7ba2301, contact: crew, role: player, at: '2027-01-01T00:04:03.765Z', status: done, text: Roll call}
    - {id: 6a01e3b1d7ba2301.r, contact: crew, role: ai, at: '2027-01-01T00:04:03.765Z', status: done, text: 在。, speaker: ada,
      provider: deepseek, model: deepseek-flash, ms: 1399, ending: done}
    - id: 6a01e3b1d7ba2301.2.r
      contact: crew
      role: ai
      at: '2027-01-01T00:04:05.164Z'
      status: done
      text: Here.
      speaker: bo
      provider: deepseek
      model: deepseek-flash
      ms: 1416
      ending: done
      parts:
      - {type: text, text: Here.}
      - type: command
        call: 17e6779217d9fdec
        name: GiveItem
        args: {item: Key}
        status: ok
    - {id: a2d24b3b5e3a76bf, contact: crew, role: ai, at: '2027-01-01T00:04:05.186Z', status: done, text: Dinner is at eight.,
      speaker: bo}
    history: ['crew player: Roll call', 'crew ai: 在。', 'crew ai: Here.', 'crew ai: Dinner is at eight.']
    search: []
    facts:
      default: {}
      ada: {}
      bo: {}
      crew: {}
    tables:
      default: []
      ada: []
      bo: []
      crew: []
    then: [Roll call, 在。, Here., Dinner is at eight., Good morning., The end.]
  waiting:
    contacts:
    - {id: default, name: default, visible: true}
    - {id: ada, name: 艾达, visible: true}
    - {id: bo, name: Bo, visible: true}
    - id: crew
      name: crew
      visible: true
      members: [ada, bo]
    turns: []
    bubbles:
    - {id: a2d24b3b5e3a76bf, contact: crew, role: ai, at: '2027-01-01T00:04:05.186Z', status: done, text: Dinner is at eight.,
      speaker: bo}
    - id: 6c8322548e5c2d38
      contact: default
      role: player
      at: '2027-01-01T00:04:05.222Z'
      status: done
      text: tea
      branches: {index: 1, count: 2}
    - {id: 6c8322548e5c2d38.r, contact: default, role: ai, at: '2027-01-01T00:04:05.222Z', status: done, text: It is on already.,
      provider: deepseek, model: deepseek-flash, ms: 12, ending: done}
    - id: d9b202cac4c3a910
      contact: crew
      role: player
      at: '2027-01-01T00:04:05.241Z'
      status: done
      text: Roll call
      branches: {index: 1, count: 2}
    - {id: d9b202cac4c3a910.r, contact: crew, role: ai, at: '2027-01-01T00:04:05.242Z', status: done, text: Present., speaker: ada,
      provider: deepseek, model: deepseek-flash, ms: 13, ending: done}
    - {id: d9b202cac4c3a910.2.r, contact: crew, role: ai, at: '2027-01-01T00:04:05.254Z', status: done, text: Me too., speaker: bo,
      provider: deepseek, model: deepseek-flash, ms: 23, ending: done}
    - id: 0fc39b4d04ebb767
      contact: bo
      role: player
      at: '2027-01-01T00:04:05.330Z'
      status: done
      text: a map
      branches: {index: 2, count: 3}
    - {id: 0fc39b4d04ebb767.r, contact: bo, role: ai, at: '2027-01-01T00:04:05.331Z', status: done, text: As I said., provider: deepseek,
      model: deepseek-flash, ms: 12, ending: done}
    - id: 90733172a2b60fb2
      contact: ada
      role: player
      at: '2027-01-01T00:04:05.371Z'
      status: done
      text: a gem
      branches: {index: 1, count: 2}
    - id: 90733172a2b60fb2.r
      contact: ada
      role: ai
      at: '2027-01-01T00:04:05.371Z'
      status: done
      text: Here.
      provider: deepseek
      model: deepseek-flash
      ms: 14
      ending: done
      parts:
      - {type: text, text: Here.}
      - type: command
        call: 65a562b3aa6c320d
        name: GiveItem
        args: {item: Gem}
        status: ok
    - {id: 67927f2d9a050523, contact: bo, role: ai, at: '2027-01-01T00:04:05.405Z', status: done, text: Good morning.}
    history: ['crew ai: Dinner is at eight.', 'default player: tea', 'default ai: It is on already.', 'crew player: Roll call',
      'crew ai: Present.', 'crew ai: Me too.', 'bo player: a map', 'bo ai: As I said.', 'ada player: a gem', 'ada ai: Here.',
      'bo ai: Good morning.']
    search: []
    facts:
      default: {hour: 6}
      ada: {hour: 6}
      bo: {hour: 6}
      crew: {hour: 6}
    tables:
      default: []
      ada: []
      bo: []
      crew: []
    then: [Dinner is at eight., tea, It is on already., Roll call, Present., Me too., a map, As I said., a gem, Here., Good
        morning., Cup 1 is ready., The end.]
  edited:
    contacts:
    - {id: default, name: default, visible: true}
    - {id: ada, name: 艾达, visible: true}
    - {id: bo, name: Bo, visible: true}
    - id: crew
      name: crew
      visible: true
      members: [ada, bo]
    turns: []
    bubbles:
    - {id: a2d24b3b5e3a76bf, contact: crew, role: ai, at: '2027-01-01T00:04:05.186Z', status: done, text: Dinner is at eight.,
      speaker: bo}
    - id: 6c8322548e5c2d38
      contact: default
      role: player
      at: '2027-01-01T00:04:05.222Z'
      status: done
      text: tea
      branches: {index: 1, count: 2}
    - {id: 6c8322548e5c2d38.r, contact: default, role: ai, at: '2027-01-01T00:04:05.222Z', status: done, text: It is on already.,
      provider: deepseek, model: deepseek-flash, ms: 12, ending: done}
    - id: d9b202cac4c3a910
      contact: crew
      role: player
      at: '2027-01-01T00:04:05.241Z'
      status: done
      text: Roll call
      branches: {index: 1, count: 2}
    - {id: d9b202cac4c3a910.r, contact: crew, role: ai, at: '2027-01-01T00:04:05.242Z', status: done, text: Present., speaker: ada,
      provider: deepseek, model: deepseek-flash, ms: 13, ending: done}
    - {id: d9b202cac4c3a910.2.r, contact: crew, role: ai, at: '2027-01-01T00:04:05.254Z', status: done, text: Me too., speaker: bo,
      provider: deepseek, model: deepseek-flash, ms: 23, ending: done}
    - id: 0fc39b4d04ebb767
      contact: bo
      role: player
      at: '2027-01-01T00:04:05.330Z'
      status: done
      text: a map
      branches: {index: 2, count: 3}
    - {id: 0fc39b4d04ebb767.r, contact: bo, role: ai, at: '2027-01-01T00:04:05.331Z', status: done, text: As I said., provider: deepseek,
      model: deepseek-flash, ms: 12, ending: done}
    - id: 90733172a2b60fb2
      contact: ada
      role: player
      at: '2027-01-01T00:04:05.371Z'
      status: done
      text: a gem
      branches: {index: 1, count: 2}
    - id: 90733172a2b60fb2.r
      contact: ada
      role: ai
      at: '2027-01-01T00:04:05.371Z'
      status: done
      text: Here.
      provider: deepseek
      model: deepseek-flash
      ms: 14
      ending: done
      parts:
      - {type: text, text: Here.}
      - type: command
        call: 65a562b3aa6c320d
        name: GiveItem
        args: {item: Gem}
        status: ok
    history: ['crew ai: Dinner is at eight.', 'default player: tea', 'default ai: It is on already.', 'crew player: Roll call',
      'crew ai: Present.', 'crew ai: Me too.', 'bo player: a map', 'bo ai: As I said.', 'ada player: a gem', 'ada ai: Here.']
    search: []
    facts:
      default: {}
      ada: {}
      bo: {}
      crew: {}
    tables:
      default: []
      ada: []
      bo: []
      crew: []
    then: [Dinner is at eight., tea, It is on already., Roll call, Present., Me too., a map, As I said., a gem, Here., Good
        morning., Cup 1 is ready., The end.]
  deleted:
    contacts:
    - {id: default, name: default, visible: true}
    - {id: ada, name: 艾达, visible: true}
    - {id: bo, name: Bo, visible: true}
    - id: crew
      name: crew
      visible: true
      members: [ada, bo]
    turns: []
    bubbles:
    - {id: a2d24b3b5e3a76bf, contact: crew, role: ai, at: '2027-01-01T00:04:05.186Z', status: done, text: Dinner is at eight.,
      speaker: bo}
    - id: 6c8322548e5c2d38
      contact: default
      role: player
      at: '2027-01-01T00:04:05.222Z'
      status: done
      text: tea
      branches: {index: 1, count: 2}
    - {id: 6c8322548e5c2d38.r, contact: default, role: ai, at: '2027-01-01T00:04:05.222Z', status: done, text: It is on already.,
      provider: deepseek, model: deepseek-flash, ms: 12, ending: done}
    - id: d9b202cac4c3a910
      contact: crew
      role: player
      at: '2027-01-01T00:04:05.241Z'
      status: done
      text: Roll call
      branches: {index: 1, count: 2}
    - {id: d9b202cac4c3a910.r, contact: crew, role: ai, at: '2027-01-01T00:04:05.242Z', status: done, text: Present., speaker: ada,
      provider: deepseek, model: deepseek-flash, ms: 13, ending: done}
    - {id: d9b202cac4c3a910.2.r, contact: crew, role: ai, at: '2027-01-01T00:04:05.254Z', status: done, text: Me too., speaker: bo,
      provider: deepseek, model: deepseek-flash, ms: 23, ending: done}
    - id: 0fc39b4d04ebb767
      contact: bo
      role: player
      at: '2027-01-01T00:04:05.330Z'
      status: done
      text: a map
      branches: {index: 2, count: 3}
    - {id: 0fc39b4d04ebb767.r, contact: bo, role: ai, at: '2027-01-01T00:04:05.331Z', status: done, text: As I said., provider: deepseek,
      model: deepseek-flash, ms: 12, ending: done}
    - id: 90733172a2b60fb2
      contact: ada
      role: player
      at: '2027-01-01T00:04:05.371Z'
      status: done
      text: a gem
      branches: {index: 1, count: 2}
    - id: 90733172a2b60fb2.r
      contact: ada
      role: ai
      at: '2027-01-01T00:04:05.371Z'
      status: done
      text: Here.
      provider: deepseek
      model: deepseek-flash
      ms: 14
      ending: done
      parts:
      - {type: text, text: Here.}
      - type: command
        call: 65a562b3aa6c320d
        name: GiveItem
        args: {item: Gem}
        status: ok
    history: ['crew ai: Dinner is at eight.', 'default player: tea', 'default ai: It is on already.', 'crew player: Roll call',
      'crew ai: Present.', 'crew ai: Me too.', 'bo player: a map', 'bo ai: As I said.', 'ada player: a gem', 'ada ai: Here.']
    search: []
    facts:
      default: {}
      ada: {}
      bo: {}
      crew: {}
    tables:
      default: []
      ada: []
      bo: []
      crew: []
    then: [Dinner is at eight., tea, It is on already., Roll call, Present., Me too., a map, As I said., a gem, Here., Good
        morning., Cup 1 is ready., The end.]
