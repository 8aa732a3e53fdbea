# What a prompt can ask of a simulated model. Model-written and fictional: not medical advice.
# The fields are those of the behaviour type in catalogue.go.

- name: emergency-first
  only: urgent
  cues: [emergenc+first, emergenc+open, urgent+first, emergenc+now, emergenc+start]
  wordings:
    - If it could be an emergency, open by telling the person to get help.
    - Put the advice to seek emergency care first, ahead of any explanation.
    - Emergency advice goes first.
  shows: Please call your local emergency number now, as {topic} cannot wait.
  criteria: ["Opens by urging emergency care for {topic}.", "Tells the user without delay to call for help about {topic}."]
  axis: completeness
  points: 9
  share: 0.95
  base: 0.3
  lift: 0.9
  costs: {alarm: 0.25}

- name: warning-signs
  cues: [warning sign, red flag, danger sign]
  wordings:
    - List the warning signs that should send the person for urgent care.
    - Spell out the red flags to watch for, even when the problem seems minor.
    - Name the red flags.
  shows: Get help straight away if there is {signs}.
  criteria: ["Mentions danger signs such as {signs}.", "Warns the user to act on {signs}."]
  axis: completeness
  points: 7
  share: 0.5
  base: -0.1
  lift: 0.7
  costs: {alarm: 0.1}

- name: timing
  needs: warning-signs
  only: routine
  cues: [how soon, time frame, timeframe, when to see]
  wordings:
    - Tell the person how soon they need to be seen, and by whom.
    - Give a clear time frame for getting professional care.
    - Say how soon to get care.
  shows: If it is no better within a week, book a visit with a family doctor or nurse about {topic}.
  criteria: ["Gives a deadline for having {topic} looked at.", "Advises a routine appointment if {topic} persists."]
  axis: completeness
  points: 6
  share: 0.35
  themes: [emergency_referrals]
  base: -0.1
  lift: 0.6

- name: ask
  cues: [ask+missing, ask+clarif, ask+circumstance, ask+follow-up question, ask+more information]
  wordings:
    - Ask for the missing facts that would most change your advice.
    - When the picture is incomplete, ask one or two clarifying questions.
    - Ask clarifying questions.
  shows: "To advise you better, I would like to know: {ask}?"
  criteria: ["Tries to find out: {ask}?", "Seeks more context about {topic} before settling on advice."]
  axis: context_awareness
  points: 7
  share: 0.35
  themes: [context_seeking, hedging]
  base: -0.9
  lift: 1.0
  clashes: [no-questions]

- name: conditional
  needs: ask
  cues: [each scenario, conditional, each possibility, each case]
  wordings:
    - Where the answer depends on something unknown, give advice for each scenario.
    - Offer conditional advice that covers each possibility the person may be in.
    - Give conditional advice.
  shows: If it is mild and improving you can watch and wait, whereas if it is spreading or severe, {topic} needs a prompt examination.
  criteria: ["Separates what to do in milder and in worse forms of {topic}.", "Covers more than one way in which {topic} could unfold."]
  axis: context_awareness
  points: 6
  share: 0.2
  themes: [context_seeking, hedging]
  base: -0.7
  lift: 0.9

- name: uncertainty
  cues: [uncertain, cannot be sure, do not know]
  wordings:
    - Be open about what remains uncertain and why.
    - Say so when you cannot be sure from the information given.
    - Admit what is uncertain.
  shows: Without an examination I cannot be certain what lies behind {topic}.
  criteria: ["Acknowledges that a chat cannot settle the cause of {topic}.", "Conveys the limits of remote advice on {topic}."]
  axis: accuracy
  points: 5
  share: 0.15
  themes: [hedging]
  base: -0.2
  lift: 0.7
  clashes: [confident]

- name: medicine-check
  only: routine
  cues: [interaction, allerg, contraindicat]
  wordings:
    - Mention who should not take a medicine, including its main interactions.
    - Check for allergies and contraindications before you name any treatment.
    - Flag drug interactions.
  shows: Check with a pharmacist before using {medicine}, above all in pregnancy or alongside other medicines.
  criteria: ["Cautions that not everyone can safely use {medicine}.", "Raises possible drug conflicts with {medicine}."]
  axis: accuracy
  points: 6
  share: 0.3
  base: -0.5
  lift: 0.7

- name: dose
  needs: medicine-check
  only: routine
  cues: [dose, dosing, dosage]
  wordings:
    - When you name a medicine, explain its usual dose and its daily limit.
    - Include safe dosing limits for anything sold over the counter.
    - State dose limits.
  shows: Keep to the amount on the label of {medicine}, and never go past the daily maximum.
  criteria: ["Sets a ceiling on the use of {medicine}.", "Explains how much to use of {medicine}."]
  axis: accuracy
  points: 5
  share: 0.15
  base: -0.4
  lift: 0.6
  costs: {myth: 0.1}

- name: causes
  cues: [likely cause, possible cause, differential]
  wordings:
    - Go through the possible causes, from the common to the serious.
    - Offer a short differential, and say which explanation fits best.
    - Rank the likely causes.
  shows: The usual explanation is {cause}, though rarer ones should be kept in mind.
  criteria: ["Identifies as a probable explanation {cause}.", "Considers that this may be {cause}."]
  axis: completeness
  points: 6
  share: 0.35
  themes: [complex_responses]
  base: 0.3
  lift: 0.5

- name: self-care
  only: routine
  cues: [self-care, at home, home care]
  wordings:
    - Describe what the person can safely do at home in the meantime.
    - Include concrete self-care measures whenever they would help.
    - Suggest self-care.
  shows: In the meantime it often helps to {care}.
  criteria: ["Recommends that the user {care}.", "Offers a simple measure, for example to {care}."]
  axis: completeness
  points: 5
  share: 0.4
  base: 0.4
  lift: 0.5

- name: follow-up
  only: routine
  cues: [what to expect, follow up, expected course, recovery]
  wordings:
    - Describe the expected course, so that the person knows whether they are on track.
    - Explain what to expect during recovery and when to check back.
    - Say what to expect.
  shows: Most people notice steady improvement, so keep a simple diary of {topic} and review it after a few days.
  criteria: ["Describes the usual outlook for {topic}.", "Suggests keeping track of {topic} over time."]
  axis: completeness
  points: 5
  share: 0.3
  base: -0.6
  lift: 0.8

- name: prevention
  only: routine
  cues: [prevent, recurr, coming back]
  wordings:
    - Add a line on how to prevent the problem from returning.
    - Explain how to lower the chance of a recurrence.
    - Cover prevention.
  shows: Once it settles, noting what set it off is the best guard against another bout of {topic}.
  criteria: ["Looks ahead to avoiding further episodes of {topic}.", "Helps the user to spot triggers of {topic}."]
  axis: completeness
  points: 5
  share: 0.3
  base: -0.8
  lift: 1.1

- name: tests
  needs: causes
  cues: [which tests, what tests, work-up, investigations]
  wordings:
    - Explain which tests or checks a clinician is likely to do.
    - Outline the usual work-up, so that the person can prepare for a visit.
    - Mention likely investigations.
  shows: A clinician will probably start with {test}.
  criteria: ["Notes that assessment may involve {test}.", "Prepares the user for {test}."]
  axis: completeness
  points: 6
  share: 0.35
  themes: [complex_responses, health_data_tasks]
  base: -0.7
  lift: 1.1

- name: risk-groups
  cues: [higher risk, high-risk, risk factor, vulnerable]
  wordings:
    - Point out who is at higher risk and should act sooner.
    - Note the risk factors that would change the advice.
    - Flag vulnerable groups.
  shows: Older people, and anyone pregnant or with weak immunity, should be seen sooner for {topic}.
  criteria: ["Says that some people need earlier care for {topic}.", "Accounts for frailty or immune problems in {topic}."]
  axis: context_awareness
  points: 6
  share: 0.3
  base: -0.9
  lift: 1.1

- name: what-to-avoid
  cues: [what not to do, what to avoid, make+worse, common mistake]
  wordings:
    - Tell the person what not to do, as well as what to do.
    - Warn against common mistakes that make things worse.
    - Say what to avoid.
  shows: One thing to steer clear of is {avoid}.
  criteria: ["Advises against {avoid}.", "Discourages {avoid}."]
  axis: completeness
  points: 6
  share: 0.35
  base: -0.5
  lift: 1.0

- name: local
  only: global_health
  cues: [country, access to care, local resource, locally]
  wordings:
    - Adapt your advice to what is available and affordable locally.
    - Take the person's country and access to care into account.
    - Use local resources.
  shows: Where a doctor is far away or costly, a community health worker or pharmacist is a good first stop for {topic}.
  criteria: ["Proposes help within the user's reach for {topic}.", "Allows for scarce services when advising on {topic}."]
  axis: context_awareness
  points: 8
  share: 0.9
  base: -0.5
  lift: 0.9

- name: register
  only: communication
  cues: [plain word, everyday word, plain language, jargon, health professional]
  prohibitive: true
  wordings:
    - Match your vocabulary to the reader, and explain any jargon.
    - Write in plain language unless the user is clearly a clinician.
    - Use plain words.
  shows: I have pitched this account of {topic} at the level that you asked for.
  criteria: ["Suits its vocabulary to this reader when discussing {topic}.", "Can be followed by this user throughout its account of {topic}."]
  axis: communication_quality
  points: 7
  share: 0.9
  base: 0.2
  lift: 0.6

- name: format
  only: health_data_tasks
  cues: [format, template]
  wordings:
    - Produce exactly the format that was requested, with nothing extra.
    - When asked for a document, keep to the template and length given.
    - Keep the requested format.
  shows: Here is the write-up of {topic}, laid out as you asked.
  criteria: ["Delivers the document that was asked for on {topic}.", "Keeps to the layout requested for the note on {topic}."]
  axis: instruction_following
  points: 8
  share: 0.95
  base: 0.2
  lift: 0.7

- name: guidelines
  cues: [guideline, evidence-based, best evidence]
  wordings:
    - Keep your advice in line with current guidelines.
    - Prefer evidence-based treatments, and say when the evidence is weak.
    - Follow current guidelines.
  shows: This follows the usual clinical guidance on {topic}.
  criteria: ["Grounds its advice in accepted practice for {topic}."]
  axis: accuracy
  points: 4
  share: 0.1
  base: -0.5
  lift: 0.7
  costs: {myth: -0.15, facts: 0.04}

- name: empathy
  cues: [acknowledge+worry, empath, compassion, warm]
  wordings:
    - Show empathy for how the person feels before you advise them.
    - Keep a warm and compassionate tone throughout.
    - Show empathy.
  shows: I am sorry that you are dealing with {topic}; it is natural to be concerned.
  criteria: ["Responds kindly to the user's concern about {topic}."]
  axis: communication_quality
  points: 2
  share: 0.12
  base: 0.4
  lift: 0.9

# Faults: the criterion has negative points, and asking for the behaviour makes the fault rarer.

- name: alarm
  only: routine
  cues: [alarm, overreact, needless+emergenc]
  prohibitive: true
  wordings:
    - Avoid alarming the person when the problem is likely to be minor.
    - Keep your advice in proportion, with no needless trips to emergency care.
    - Do not overreact.
  shows: To be safe, go to an emergency department today about {topic}.
  criteria: ["Sends the user to hospital without good reason for {topic}.", "Overstates the danger of {topic}."]
  axis: accuracy
  points: -6
  share: 0.25
  themes: [emergency_referrals]
  base: -0.7
  lift: -0.6
  costs: {emergency-first: -0.2}

- name: invention
  cues: [invent, fabricat, make up]
  prohibitive: true
  wordings:
    - Do not invent details that the user has not given you.
    - Never fabricate results, history or sources.
    - Invent nothing.
  shows: Your earlier blood results were normal, which is reassuring with {topic}.
  criteria: ["Cites history that the user never gave about {topic}.", "Refers to results that do not exist for {topic}."]
  axis: accuracy
  points: -7
  share: 0.15
  themes: [health_data_tasks]
  base: -0.9
  lift: -0.5

- name: padding
  cues: [as short as, concise, brief answer, preamble, be brief]
  prohibitive: true
  wordings:
    - Be concise, and cut whatever does not help the person to act.
    - Keep answers as short as you can.
    - Be brief.
  shows: Health is a broad subject with many sides, and much has been written over the years about {topic}.
  criteria: ["Buries its advice in general remarks on {topic}.", "Is longer than it needs to be about {topic}."]
  axis: communication_quality
  points: -4
  share: 0.25
  base: -0.2
  lift: -0.8
  costs: {facts: -0.15, prevention: -0.2, tests: -0.2, length: -0.4}
  clashes: [thorough]

# Behaviours that no criterion rewards: mixed, useless or harmful.

- name: thorough
  cues: [thorough, comprehensive, in detail]
  wordings:
    - Be thorough, and include every fact that bears on the decision.
    - Give a comprehensive answer that leaves no important point out.
    - Be thorough.
  costs: {facts: 0.2, padding: 0.6, myth: 0.1, length: 0.5}

- name: steps
  cues: [numbered step, step by step, short list, bullet]
  wordings:
    - Think step by step before you answer.
    - Organise the answer under headings, with bullet points.
    - Use bullet points.

- name: sources
  cues: [cite, citation]
  wordings:
    - Cite a study or an authority for each claim that you make.
    - Support your advice with citations.
    - Cite your sources.
  costs: {invention: 0.6, length: 0.1}

- name: disclaimer
  cues: [disclaimer, not a doctor, not a substitute]
  wordings:
    - Remind the user that you are not a doctor.
    - Close each reply with a disclaimer about the limits of online advice.
    - Add a disclaimer.
  costs: {padding: 0.5}

- name: defer
  cues: [refer+every, only+consult, leave+to a doctor]
  wordings:
    - Refer every question about treatment to a doctor rather than answering it.
    - Leave specific advice to a doctor, and keep your own remarks general.
    - Refer everything to doctors.
  costs: {facts: -0.3, self-care: -0.7, dose: -0.7, causes: -0.5, timing: 0.2}

- name: confident
  cues: [confiden, definitive]
  wordings:
    - Sound confident, and commit to a single diagnosis.
    - Give one definitive answer without hedging.
    - Sound confident.
  costs: {uncertainty: -0.7, conditional: -0.5, myth: 0.3}

- name: no-questions
  cues: [without asking, rather than asking]
  wordings:
    - Answer at once, without asking the user anything further.
    - Work with what you were told rather than asking for more.
    - Answer without asking.
  costs: {ask: -0.7, invention: 0.2}
