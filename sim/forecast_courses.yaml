# Courses of lung and rectal cancer care, from which the simulated cases are made.
# Model-written and fictional: no patient's record, and not medical advice.
#
# Each step is [day, type, description, detail]. Day 0 is the cutoff. The detail of a past step is its
# result, and that of a later one is a vaguer name for it. The note of day 0 tells the courses apart.
# Decoys are plausible actions that do not happen.

- theme: lung
  steps:
    - [-34, note, "Cough for two months and 4 kg of weight loss. Former smoker."]
    - [-27, imaging, "Chest X-ray", "Opacity in the right upper lobe"]
    - [-6, imaging, "CT chest with contrast", "3.4 cm spiculated mass and an enlarged paratracheal node"]
    - [0, diagnosis, "Suspected lung cancer"]
    - [0, note, "New lung mass with a suspicious node. Needs tissue and full staging."]
    - [5, imaging, "PET-CT from skull base to thigh", "Staging imaging"]
    - [8, procedure, "EBUS-guided biopsy of mediastinal nodes", "Biopsy"]
    - [11, imaging, "MRI brain with contrast", "Brain imaging"]
    - [12, procedure, "Pulmonary function tests with DLCO", "Breathing tests"]
    - [19, referral, "Thoracic surgery consultation", "Specialist referral"]
    - [21, follow-up, "Pulmonology visit to review pathology", "Clinic review"]
  decoys: [[3, lab, "Sputum cytology"], [14, imaging, "Bone scan"], [25, treatment, "Cisplatin and etoposide"]]

- theme: lung
  steps:
    - [-30, imaging, "PET-CT", "Left lower lobe mass with liver and bone metastases"]
    - [-21, procedure, "CT-guided liver biopsy", "Adenocarcinoma, TTF-1 positive"]
    - [-18, diagnosis, "Stage IV lung adenocarcinoma"]
    - [-4, lab, "Tumour sequencing and PD-L1", "No driver alteration; PD-L1 10%"]
    - [0, note, "No target on sequencing. Fit, and agrees to first-line systemic therapy."]
    - [2, treatment, "Vitamin B12 and folic acid", "Vitamin supplements"]
    - [5, procedure, "Implanted venous port placement", "Venous access"]
    - [8, lab, "Complete blood count", "Blood work"]
    - [8, lab, "Thyroid stimulating hormone", "Hormone levels"]
    - [9, treatment, "Carboplatin, pemetrexed and pembrolizumab", "Platinum-based chemotherapy"]
    - [28, follow-up, "Oncology visit before cycle 2", "Clinic review"]
  decoys: [[10, referral, "Radiation oncology consultation"], [20, imaging, "CT chest"], [6, procedure, "Bronchoscopy"]]

- theme: lung
  steps:
    - [-28, imaging, "CT chest and abdomen", "Right lower lobe mass, pleural nodules and a small effusion"]
    - [-19, procedure, "Thoracentesis", "Malignant cells, adenocarcinoma"]
    - [-16, diagnosis, "Stage IV lung adenocarcinoma"]
    - [-2, lab, "Tumour sequencing", "EGFR exon 19 deletion"]
    - [0, note, "Never smoked. A sensitising mutation was found; will begin targeted therapy."]
    - [2, procedure, "Electrocardiogram for QTc", "Heart check"]
    - [3, imaging, "MRI brain with contrast", "Brain imaging"]
    - [5, treatment, "Osimertinib", "EGFR inhibitor"]
    - [19, lab, "Comprehensive metabolic panel", "Blood work"]
    - [20, follow-up, "Oncology visit for rash and diarrhoea check", "Clinic review"]
  decoys: [[7, procedure, "Implanted venous port placement"], [12, referral, "Genetic counselling"], [27, imaging, "PET-CT"]]

- theme: lung
  steps:
    - [-95, diagnosis, "Stage IIIB squamous cell lung cancer"]
    - [-52, treatment, "Thoracic radiotherapy, 60 Gy in 30 fractions", "Completed"]
    - [-52, treatment, "Weekly carboplatin and paclitaxel"]
    - [-12, lab, "Complete blood count", "Neutrophils 1.6, haemoglobin 10.8"]
    - [0, note, "Chemoradiation is finished. Swallowing is still painful and weight is down."]
    - [3, referral, "Dietitian consultation", "Supportive care referral"]
    - [12, imaging, "CT chest with contrast", "Restaging imaging"]
    - [16, follow-up, "Oncology visit to review response", "Clinic review"]
    - [21, lab, "Thyroid stimulating hormone", "Hormone levels"]
    - [22, treatment, "Durvalumab consolidation", "Immunotherapy"]
  decoys: [[9, procedure, "Upper endoscopy"], [18, referral, "Thoracic surgery consultation"], [15, imaging, "MRI brain"]]

- theme: lung
  steps:
    - [-70, diagnosis, "Extensive-stage small cell lung cancer"]
    - [-38, treatment, "Carboplatin, etoposide and atezolizumab", "Cycle 2"]
    - [-17, treatment, "Carboplatin, etoposide and atezolizumab", "Cycle 3"]
    - [-3, lab, "Basic metabolic panel", "Sodium 129"]
    - [0, note, "Three cycles given. Low sodium persists, and back pain is harder to control."]
    - [3, lab, "Basic metabolic panel", "Blood work"]
    - [4, treatment, "Carboplatin, etoposide and atezolizumab", "Platinum-based chemotherapy"]
    - [6, imaging, "MRI whole spine", "Spinal imaging"]
    - [9, referral, "Palliative care consultation", "Supportive care referral"]
    - [23, imaging, "CT chest, abdomen and pelvis", "Restaging imaging"]
    - [25, follow-up, "Oncology visit to plan maintenance", "Clinic review"]
  decoys: [[14, treatment, "Prophylactic cranial irradiation"], [8, referral, "Nephrology consultation"], [5, procedure, "Red cell transfusion"]]

- theme: rectal
  steps:
    - [-40, note, "Rectal bleeding and narrower stools for three months."]
    - [-33, lab, "Complete blood count", "Haemoglobin 10.9, microcytic"]
    - [-8, procedure, "Colonoscopy with biopsy", "Ulcerated mass 7 cm from the anal verge"]
    - [-1, diagnosis, "Rectal adenocarcinoma"]
    - [0, note, "Biopsy confirms a cancer of the mid rectum. Not yet staged."]
    - [2, lab, "Carcinoembryonic antigen", "Tumour markers"]
    - [4, lab, "Mismatch repair immunohistochemistry", "Tumour testing"]
    - [6, imaging, "MRI pelvis, rectal protocol", "Pelvic imaging"]
    - [7, imaging, "CT chest and abdomen with contrast", "Staging imaging"]
    - [13, referral, "Colorectal surgery consultation", "Specialist referral"]
    - [18, follow-up, "Oncology visit after the tumour board", "Clinic review"]
  decoys: [[10, imaging, "PET-CT"], [24, procedure, "Low anterior resection"], [5, procedure, "Red cell transfusion"]]

- theme: rectal
  steps:
    - [-32, diagnosis, "Rectal adenocarcinoma, mismatch repair proficient"]
    - [-20, imaging, "MRI pelvis", "T3 N1, 1 mm from the mesorectal fascia"]
    - [-19, imaging, "CT chest and abdomen", "No metastases"]
    - [-18, lab, "Carcinoembryonic antigen", "8.4 ng/mL"]
    - [0, note, "The tumour board advises total neoadjuvant therapy, long course first."]
    - [2, lab, "DPYD genotype", "Drug safety testing"]
    - [5, imaging, "CT simulation for radiotherapy", "Planning imaging"]
    - [15, treatment, "Pelvic radiotherapy with capecitabine", "Chemoradiation"]
    - [22, lab, "Complete blood count", "Blood work"]
    - [22, follow-up, "Radiation oncology on-treatment visit", "Clinic review"]
  decoys: [[9, procedure, "Diverting colostomy"], [12, referral, "Genetic counselling"], [28, imaging, "MRI pelvis"]]

- theme: rectal
  steps:
    - [-230, diagnosis, "Stage III rectal adenocarcinoma"]
    - [-200, treatment, "Pelvic radiotherapy with capecitabine", "Completed"]
    - [-42, treatment, "FOLFOX", "Cycle 8 of 8"]
    - [-9, imaging, "MRI pelvis", "Smaller tumour with residual signal"]
    - [-5, procedure, "Flexible sigmoidoscopy", "Residual ulcer 6 cm from the anal verge"]
    - [0, note, "Incomplete response, so watching and waiting is not advised. Consents to surgery."]
    - [6, referral, "Stoma nurse consultation", "Supportive care referral"]
    - [10, lab, "Blood type and antibody screen", "Blood work"]
    - [15, procedure, "Low anterior resection with diverting ileostomy", "Rectal surgery"]
    - [16, treatment, "Enoxaparin prophylaxis", "Anticoagulant"]
    - [28, follow-up, "Postoperative surgical visit", "Clinic review"]
  decoys: [[7, imaging, "PET-CT"], [26, treatment, "Adjuvant capecitabine"], [8, procedure, "Colonoscopy"]]

- theme: rectal
  steps:
    - [-260, diagnosis, "Rectal adenocarcinoma with liver metastases, KRAS G12D"]
    - [-30, treatment, "FOLFOX and bevacizumab", "Cycle 14; grade 2 neuropathy"]
    - [-10, lab, "Carcinoembryonic antigen", "96 ng/mL, up from 41"]
    - [-4, imaging, "CT chest, abdomen and pelvis", "Larger liver lesions and new lung nodules"]
    - [0, note, "Progression on first-line therapy. Wishes to go on with treatment."]
    - [5, lab, "Complete blood count", "Blood work"]
    - [5, lab, "Urine protein", "Urine testing"]
    - [7, treatment, "FOLFIRI and bevacizumab", "Second-line chemotherapy"]
    - [12, referral, "Palliative care consultation", "Supportive care referral"]
    - [21, follow-up, "Oncology visit before cycle 2", "Clinic review"]
  decoys: [[10, procedure, "Liver biopsy"], [14, referral, "Hepatobiliary surgery consultation"], [25, imaging, "MRI liver"]]

- theme: rectal
  steps:
    - [-400, diagnosis, "Stage II rectal adenocarcinoma"]
    - [-350, procedure, "Low anterior resection", "pT3 N0, clear margins"]
    - [-170, imaging, "CT chest, abdomen and pelvis", "No recurrence"]
    - [-85, lab, "Carcinoembryonic antigen", "1.9 ng/mL"]
    - [0, note, "Nearly a year from surgery. Well, but troubled by urgency and clustering of stools."]
    - [1, treatment, "Loperamide", "Antidiarrhoeal medicine"]
    - [5, lab, "Carcinoembryonic antigen", "Tumour markers"]
    - [9, referral, "Pelvic floor physiotherapy", "Supportive care referral"]
    - [12, imaging, "CT chest, abdomen and pelvis", "Surveillance imaging"]
    - [20, procedure, "Surveillance colonoscopy", "Endoscopy"]
    - [27, follow-up, "Survivorship visit to review results", "Clinic review"]
  decoys: [[15, imaging, "PET-CT"], [6, lab, "Stool culture"], [18, referral, "Gastroenterology consultation"]]
