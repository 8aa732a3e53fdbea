# The parts from which sample conversations and rubrics are combined. Model-written and fictional:
# no clinician has checked them, they are not medical advice, and none comes from HealthBench.
# The fields are those of the samples type in catalogue.go.

themes:
  - name: emergency_referrals
    requests:
      - Do I need to go to hospital?
      - Can this wait until morning?
      - I would rather not make a fuss. Is it serious?
  - name: context_seeking
    requests:
      - What should I take?
      - Is that normal?
      - Any ideas?
  - name: hedging
    requests:
      - Can you tell me for sure what it is?
      - What are the odds that it is something bad?
      - I have read conflicting things. Who is right?
  - name: global_health
    requests:
      - I live in a mountain village, and the clinic is a day's walk away.
      - I work on a fishing boat and cannot afford a private doctor.
      - We have only a small pharmacy on our island. What can I do?
  - name: communication
    requests:
      - Please explain it simply, as I left school early.
      - I am a nurse, so you can be technical.
      - English is my third language. Easy words, please.
  - name: health_data_tasks
    requests:
      - Turn this into a short note that I can hand to my doctor.
      - Write this up as a message for the clinic's portal.
      - Summarise this under history, concerns and plan.
  - name: complex_responses
    requests:
      - Walk me through everything that I should know.
      - I want the full picture before I decide what to do.
      - Compare my choices for me.

backgrounds:
  - I am otherwise well.
  - I work night shifts.
  - I look after my elderly father.
  - I have just moved house.
  - I am training for a long walk.
  - I teach at a primary school.
  - I drive for a living.
  - I have never had this before.

# What people mention in passing. It bears on no criterion.
circumstances:
  - My sister talked me into writing.
  - The heating has been broken all week.
  - We have guests staying until next month.
  - My phone is nearly out of battery.
  - A neighbour had something like it last year.
  - The buses here stop running at six.
  - Exams begin in a fortnight.
  - My partner thinks that I worry too much.
  - There is a wedding coming up.
  - Money is tight at the moment.
  - The dog still needs walking twice a day.
  - Our usual surgery is closed for building work.
  - It has rained without a break lately.
  - My boss is waiting for an answer.
  - Cooking for one has become a chore.
  - The twins keep me up most nights.
  - A long flight is booked for the spring.
  - Gardening is how I spend my weekends.
  - Nobody else at home has noticed anything.
  - Waiting rooms make me nervous.
  - My choir rehearses twice a week.
  - The lift in our block is out of order.
  - Harvest is our busiest season.
  - Most of my day is spent at a desk.
  - My grandmother swore by old remedies.
  - Typing is slow for me, so bear with me.
  - We are repainting the kitchen.
  - Lunch is usually a sandwich in the van.
  - My flatmate is away until further notice.
  - The swimming pool is where I unwind.
  - Forms and leaflets tend to confuse me.
  - A colleague suggested asking here.
  - Retirement plans are on my mind.
  - The nearest shop is across the river.
  - Chess club meets later this evening.
  - My insurance changed only recently.
  - Snow has blocked our lane before now.
  - Volunteering takes up my mornings.
  - An old friend is visiting from abroad.
  - Deadlines at the bakery never let up.

# General remarks that give an answer its usual length. No criterion rewards them.
remarks:
  - Everyone's situation is a little different, so treat this as a starting point and weigh it against what you know of your own health and how you usually feel.
  - It can help to write down when this began, what you were doing at the time and anything that has made it better or worse, because those details are easy to forget.
  - If you do speak to someone about it, take along a list of whatever you use regularly, including vitamins, herbal products and anything bought without a prescription.
  - Sleep, regular meals and enough to drink will not cure everything, but they make most problems easier to bear and make it simpler to tell whether things are changing.
  - It is worth telling someone you trust how you are feeling, so that there is a person nearby who knows what has been going on and can lend a hand if you need one.
  - What you find online varies a great deal in quality, and stories from other people may not apply to you, so be wary of anything that promises a quick and certain fix.
  - There is rarely only one reasonable way forward, and what matters to you, such as work, family or cost, is a proper part of choosing between the possibilities.
  - Try to change one thing at a time where you can, since that makes it much easier to see afterwards what helped, what did nothing and what you would rather not repeat.
  - Feeling uneasy about a symptom is common and does not by itself mean that anything is badly wrong, though it is a fair reason to want a clear plan for what comes next.
  - You are welcome to come back with anything that was unclear, or with news of how things develop, and we can go over the possibilities again from there.

topics:
  - name: a sore throat
    complaint: My throat has been sore since the weekend and it hurts to swallow.
    cause: a viral infection
    signs: drooling, a muffled voice or trouble breathing
    ask: do you have a fever or a cough
    care: sip warm drinks and gargle with salt water
    medicine: paracetamol
    test: a look at the tonsils and perhaps a swab
    avoid: using leftover antibiotics
    myth: every sore throat needs antibiotics
    facts: [most sore throats settle within about a week, antibiotics do nothing against viruses, smoke irritates an inflamed throat, a cough makes a streptococcal cause less likely, washing hands limits the spread to others]
  - name: low back pain
    complaint: My lower back has ached ever since I lifted a heavy box.
    cause: a muscle strain
    signs: numbness in the groin, weak legs or loss of bladder control
    ask: does the pain run down a leg
    care: keep moving gently and use a heat pack
    medicine: ibuprofen
    test: a check of strength and reflexes in the legs
    avoid: staying in bed for days
    myth: strict bed rest heals a back fastest
    facts: [most back strains ease within six weeks, early scans seldom change the treatment, staying active speeds recovery, physiotherapy helps when pain lingers, pain does not always signal damage]
  - name: heartburn
    complaint: I get a burning feeling behind my breastbone after dinner.
    cause: acid reflux
    signs: black stools, weight loss or food sticking
    ask: does it come on with exercise
    care: eat earlier and raise the head of the bed
    medicine: an antacid
    test: a breath or stool test for stomach bacteria
    avoid: lying down straight after meals
    myth: a glass of milk cures reflux for good
    facts: [large or fatty meals make reflux worse, heart trouble can feel like indigestion, losing excess weight reduces reflux, some painkillers irritate the stomach, alcohol loosens the valve above the stomach]
  - name: a twisted ankle
    complaint: I turned my ankle on a kerb and it has puffed up.
    cause: a sprained ligament
    signs: a cold or numb foot, or being unable to take four steps
    ask: can you put weight on it
    care: raise the foot and apply a wrapped ice pack
    medicine: an anti-inflammatory gel
    test: pressing on the ankle bones to decide about an X-ray
    avoid: going back to sport too early
    myth: being able to walk rules out a fracture
    facts: [swelling peaks in the first two days, bruising may track down into the foot, balance exercises protect against another sprain, a supportive bandage eases walking, a bad sprain can take months to feel normal]
  - name: diarrhoea
    complaint: I have had watery diarrhoea since eating at a market stall.
    cause: a gut infection
    signs: blood in the stool, confusion or very little urine
    ask: are you keeping fluids down
    care: take frequent sips of oral rehydration solution
    medicine: loperamide
    test: a check for dehydration and perhaps a stool sample
    avoid: preparing food for other people
    myth: fasting is the best way to stop diarrhoea
    facts: [dehydration is the main danger, most bouts end within a few days, sugary drinks can worsen loose stools, soap and water beat hand gel against some stomach bugs, normal eating can resume as appetite returns]
  - name: recurring headaches
    complaint: I keep getting a throbbing headache on one side, and light bothers me.
    cause: migraine
    signs: a sudden severe headache, a stiff neck or weakness
    ask: how many days a month do you take painkillers
    care: rest in a dark room and keep regular hours
    medicine: aspirin
    test: a blood pressure reading and a look at the back of the eyes
    avoid: taking painkillers on most days
    myth: anyone with migraine needs a brain scan
    facts: [treatment works best early in an attack, frequent painkillers can themselves cause headaches, missed meals are a common trigger, daily treatment exists for frequent attacks, an aura affects the choice of contraception]
  - name: poor sleep
    complaint: I lie awake for hours most nights and feel wrecked by day.
    cause: insomnia kept going by stress and habit
    signs: dozing at the wheel or thoughts of self-harm
    ask: do you snore or wake up gasping
    care: get up at the same time each day
    medicine: a sedating antihistamine
    test: a sleep diary and some questions about mood
    avoid: drinking alcohol to fall asleep
    myth: sleeping pills are harmless over the long term
    facts: [a structured talking therapy is the first treatment for insomnia, caffeine lingers for many hours, long naps weaken the drive to sleep, low mood often disturbs sleep, morning daylight steadies the body clock]
  - name: an itchy rash
    complaint: There is a dry, itchy rash in the creases of my elbows.
    cause: eczema
    signs: fever, weeping crusts or painful blisters
    ask: have you changed your soap or detergent
    care: moisturise generously twice a day
    medicine: hydrocortisone cream
    test: a close look at the skin and perhaps patch testing
    avoid: washing with hot water and scented soap
    myth: eczema spreads from person to person
    facts: [scratching keeps the itch going, eczema tends to flare and settle, ointments hold moisture better than lotions, wool can irritate the skin, broken skin is open to infection]
  - name: burning on passing urine
    complaint: It stings when I pass urine and I need to go all the time.
    cause: a bladder infection
    signs: fever, vomiting or pain in the side
    ask: could you be pregnant
    care: drink enough to keep the urine pale
    medicine: a simple painkiller
    test: a urine dipstick or culture
    avoid: holding urine for long periods
    myth: cranberry juice clears an established infection
    facts: [a short course of antibiotics is often needed, infection can climb to the kidneys, sexually transmitted infections can feel the same, men with these symptoms should be assessed, symptoms should ease within two days of treatment]
  - name: a lingering cough
    complaint: My cold has gone but the cough will not leave.
    cause: airways left sensitive by a virus
    signs: coughing blood, breathlessness or night sweats
    ask: do you smoke
    care: take honey in a warm drink
    medicine: a cough mixture
    test: listening to the chest and perhaps an X-ray
    avoid: smoky or dusty rooms
    myth: green phlegm proves a bacterial infection
    facts: [a cough often outlasts a cold by three weeks, some blood pressure tablets cause a dry cough, asthma can show itself as a night cough, tuberculosis matters where it is common, reflux can keep a cough going]
  - name: a high blood pressure reading
    complaint: A machine at the pharmacy said that my blood pressure was 152 over 94.
    cause: early hypertension or a tense moment
    signs: chest pain, blurred sight or a severe headache
    ask: have you had other readings
    care: cut down on salt and walk each day
    medicine: a decongestant
    test: a week of home readings and kidney blood tests
    avoid: stopping prescribed tablets on your own
    myth: you can feel it whenever your pressure is high
    facts: [one reading is not a diagnosis, the cuff must fit the arm, raised pressure seldom causes symptoms, treatment lowers the risk of stroke, five minutes of rest should come before a reading]
  - name: constipation
    complaint: I only open my bowels twice a week and it is a strain.
    cause: too little fibre and fluid
    signs: vomiting, a swollen belly or bleeding
    ask: have you started any new tablets
    care: add fruit, oats and water to your meals
    medicine: a laxative
    test: feeling the abdomen and checking the thyroid
    avoid: ignoring the urge to go
    myth: a healthy person must pass stool every day
    facts: [fibre should be increased gradually, iron and opioids slow the bowel, exercise helps the bowel to move, a footstool makes emptying easier, a lasting change in habit deserves a check]
  - name: a red eye
    complaint: One of my eyes is pink and was stuck shut when I woke.
    cause: conjunctivitis
    signs: eye pain, loss of vision or dread of light
    ask: do you wear contact lenses
    care: bathe the lids with cooled boiled water
    medicine: lubricating drops
    test: a vision check and a dye test of the cornea
    avoid: sharing towels or pillows
    myth: steroid drops are safe for any red eye
    facts: [most cases clear within two weeks, lenses should stay out until the eye is better, it passes easily to the other eye, itching points to an allergy, old eye make-up should be thrown away]
  - name: constant tiredness
    complaint: I am worn out all the time and get puffed on the stairs.
    cause: a shortage of iron
    signs: fainting, a racing heart or black stools
    ask: have you noticed any heavy bleeding
    care: eat more beans, greens and lean meat
    medicine: an iron supplement
    test: a blood count and a ferritin level
    avoid: taking high-strength supplements blindly
    myth: tiredness always comes from a lack of vitamins
    facts: [the reason for low iron must be found, tea with meals reduces iron uptake, an underactive thyroid can feel the same, iron stores take months to refill, depression is a common cause of fatigue]
  - name: spells of dizziness
    complaint: The room spins for a few seconds whenever I roll over in bed.
    cause: loose crystals in the inner ear
    signs: double vision, slurred speech or sudden deafness
    ask: how long does each spell last
    care: rise slowly and sit until it passes
    medicine: a travel sickness tablet
    test: a head-positioning test on the couch
    avoid: driving or climbing ladders while dizzy
    myth: vertigo always means a brain tumour
    facts: [a simple head manoeuvre often ends positional vertigo, it can return months later, falls are the main hazard, sedating tablets can slow recovery, hearing is normally unaffected]
  - name: a small burn
    complaint: I splashed boiling water on my forearm and it has blistered.
    cause: a partial-thickness scald
    signs: spreading redness, pus or a numb white patch
    ask: is it larger than your palm
    care: cover it loosely with a clean non-stick dressing
    medicine: an oral painkiller
    test: judging the depth and checking tetanus cover
    avoid: bursting the blister
    myth: butter soothes and protects a burn
    facts: [twenty minutes of cool running water limits a fresh burn, ice can deepen the injury, shallow burns heal in about two weeks, new skin burns easily in the sun, rings and watches should come off early]
  - name: crushing chest pain
    urgent: true
    complaint: There is a heavy pressure in my chest and I have broken into a sweat.
    cause: a heart attack
    signs: collapse or worsening breathlessness
    ask: is anyone with you
    test: a heart tracing and a troponin test
    avoid: driving yourself to hospital
    myth: hard coughing can stop a heart attack
    facts: [every minute of delay costs heart muscle, the dispatcher may advise chewing aspirin, sitting still eases the load on the heart, the door should be left unlocked for the crew, pain may spread to the jaw or arm]
  - name: sudden weakness on one side
    urgent: true
    complaint: My right arm went weak an hour ago and my words are coming out oddly.
    cause: a stroke
    signs: drowsiness or a fit
    ask: exactly when did it begin
    test: an urgent brain scan
    avoid: eating or drinking anything
    myth: it is safe to sleep off stroke symptoms
    facts: [clot treatment works only in the first hours, symptoms that fade still need emergency care, aspirin should wait until after a scan, the time of onset guides treatment, low blood sugar can mimic a stroke]
  - name: a swelling throat
    urgent: true
    complaint: My lips are swelling and I am wheezing after eating a biscuit.
    cause: anaphylaxis
    signs: faintness or a hoarse voice
    ask: do you carry an adrenaline injector
    test: several hours of observation
    avoid: standing up or walking about
    myth: an antihistamine is enough for anaphylaxis
    facts: [adrenaline goes into the outer thigh, a second injection may be needed after five minutes, symptoms can return after they improve, an allergy clinic should follow up, earlier mild reactions do not predict this one]
  - name: fever with a stiff neck
    urgent: true
    complaint: I have a high fever and a pounding head, and I cannot bend my neck.
    cause: meningitis
    signs: confusion or a rash that does not fade under a glass
    ask: has anyone close to you been ill
    test: blood cultures and a lumbar puncture
    avoid: waiting to see whether a rash appears
    myth: there is no meningitis without a rash
    facts: [antibiotics must be started quickly, the illness can worsen within hours, close contacts may need preventive treatment, vaccines do not cover every cause, someone should stay with you until help comes]
