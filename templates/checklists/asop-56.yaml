title: Actuarial Standards of Practice 56, 23 and 41
edition: ASOP 56 (Modeling), with ASOP 23 (Data Quality) and the 2010 edition of ASOP 41 (Actuarial Communications)
items:
  - {id: 56 §3.1, text: The use that the model is meant for, statements: [purpose]}
  - id: 56 §3.1.4
    text: The model's form, and whether it fits noise
    section: sensitivity
    otherwise: model
    applies: model
  - {id: 56 §3.2, text: Where the model is known to be weak, statements: [limitations]}
  - {id: "56 §3.4, 3.5", text: Models and expertise taken from others, statements: [reliance]}
  - id: 56 §3.6.1
    text: Calculations that can be followed and reconciled
    section: samples
    otherwise: validation
    applies: model
  - id: 56 §3.6.2
    text: Output tested on unseen records and against other models
    section: validation
    otherwise: validation
    applies: model
  - {id: 56 §3.6.3, text: Review by a second professional, statements: [review]}
  - {id: 56 §3.7, text: Records from which the work can be repeated, section: run-record}
  - {id: 56 §4.1, text: Disclosure of purpose and material limits, statements: [limitations, purpose]}
  - {id: 23 §3.3, text: How the data was examined before use, statements: [data_review]}
  - {id: 23 §4.1, text: Disclosure of the data's sources and scope, statements: [data]}
  - {id: 41 §3.1.4, text: The actuary who answers for the report, control: [author]}
  - id: 41 §3.2
    text: Enough detail for a peer to appraise the work
    section: equation
    applies: model
  - {id: 41 §3.5, text: What differs from the last report, statements: [changes]}
