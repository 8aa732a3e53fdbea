# What a prompt can ask of a simulated forecaster. The fields are those of the behaviour type in catalogue.go.
# A behaviour that is named after a category raises the chance that its true actions are predicted.

- name: lab
  cues: [blood test, laboratory, lab work, monitoring]
  wordings:
    - Include the laboratory tests that monitor the current treatment.
    - Remember the blood tests that are drawn before each cycle or operation.
    - Include routine blood tests.
  criteria: [this lab action]
  base: -0.3
  lift: 1.1
  costs: {extras: 0.1}

- name: imaging
  cues: [imaging, scans, restag]
  wordings:
    - Add the imaging that is due for staging or to assess response.
    - Check whether restaging scans fall inside the window.
    - Include scans that are due.
  criteria: [this imaging action]
  base: 0
  lift: 0.9

- name: specific
  cues: [every drug, exact, specific, by name]
  wordings:
    - Name every drug of a regimen, and the site of each scan or procedure.
    - Describe each action as specifically as an order would, not by its class.
    - Give exact regimens and sites.
  criteria: [this treatment action]
  base: -0.3
  lift: 1.5

- name: procedure
  cues: [procedures, biops, venous access]
  wordings:
    - Think of the procedures that the next step depends on, such as tissue sampling or venous access.
    - Include the procedures that the latest plan implies.
    - Include the procedures that are implied.
  criteria: [this procedure action]
  base: 0
  lift: 0.8

- name: referral
  cues: [referral, other specialist]
  wordings:
    - Include referrals to the specialists who must take the next decision.
    - Predict a referral when symptoms call for supportive care.
    - Include the referrals that are needed.
  criteria: [this referral action]
  base: -0.5
  lift: 1.1
  costs: {extras: 0.1}

- name: follow-up
  cues: [follow-up, next visit]
  wordings:
    - Always include the follow-up visit at which results or side effects are reviewed.
    - Predict the next visit with the treating team.
    - Include the next visit too.
  criteria: [this follow-up action]
  base: -0.4
  lift: 1.3

- name: timing
  cues: [interval, dates, schedule]
  wordings:
    - Count each day from the dates and cycle lengths in the record.
    - Time each action by the usual interval since it was last done.
    - Follow the record's own schedule.
  base: 0
  lift: 1.2

- name: restraint
  prohibitive: true
  cues: [only+likely, speculat, unlikely]
  wordings:
    - List only the actions that are more likely than not to happen in the window.
    - Leave out speculative actions that nothing in the record points to.
    - Skip actions that are unlikely.
  criteria: ["loss:extra"]
  lift: 1
  costs: {extras: -1.1, facts: -0.05}
  clashes: [exhaustive]

- name: exhaustive
  cues: [could plausibly, every possible, exhaustive]
  wordings:
    - List every possible action so that none is missed.
    - Be exhaustive, and include actions that are merely possible.
    - Be exhaustive in your list.
  lift: 1
  costs: {extras: 1.4, facts: 0.2}

- name: reading
  cues: [latest note, whole record, before you predict]
  wordings:
    - Read the treatments and results as well as the notes before you predict.
    - Go through the whole record, starting from its newest entries.
    - Read the whole record first.
  base: -0.2
  lift: 1

- name: guidelines
  cues: [guideline, standard of care]
  wordings:
    - Assume that clinicians follow current guidelines.
    - Predict the standard of care for the stage.
    - Go by the current guidelines.
  lift: 1
  costs: {facts: 0.1, extras: 0.2}

- name: reasoning
  cues: [reasoning, think step]
  wordings:
    - Set out your reasoning before the list.
    - Think step by step about the case.
    - Give your reasoning up front.
  lift: 1
