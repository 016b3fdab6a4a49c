# What the words in a header may mean. A header only proposes: the column's values decide.
#
# To add words, make config/vocabulary.yaml in the project folder before `betonflow init`, with
# lines of the same form. Letter case, accents and punctuation do not matter, and * stands for the
# rest of a word. A longer term hides a shorter one inside it, so "water reducer" is not water. A
# single letter counts only as a whole header. A term may stand under several meanings.

# Ingredients, under the names of their roles.
cement: [cement, opc, ppc, pc, cem, c, zement, cemento, ciment, cimento, çimento, 水泥, цемент]
slag: [slag, slag cement, ggbs, ggbfs, gbfs, gbs, bfs, gs, s, blast furnace, hüttensand, escoria,
  laitier, loppa, cüruf, 矿渣, 矿粉, шлак]
fly_ash: [fly ash, flyash, pfa, fa, f a, class f ash, class c ash,
  flugasche, ceniza*, cendre*, cinza volante, cenere, uçucu kül,
  popiół, 粉煤灰, зола]
silica_fume: [silica fume, silicafume, micro silica, microsilica, sf, csf, silikastaub, mikrosilika,
  fumée de silice, humo de sílice, sílica ativa, 硅灰, 硅粉, микрокремнезем]
other_binder: [metakaolin, kaolin, mk, rha, pofa, ash, pozzolan*, calcined clay, nano silica,
  nanosilica, zeolite, scm, scms, mineral admixture, 偏高岭土, 掺合料, метакаолин]
water: [water, seawater, w, h 2 o, wasser, zugabewasser, agua, eau, acqua, woda, su, 水, вода]
superplasticizer: [superplast*, super plast*, plasticizer*, plasticiser*, sp, hrwr, hrwra, mrwr, wra,
  wr, pce, water reduc*, water reducing admixture, fließmittel, fm, 减水剂, 外加剂, сп,
  суперпластификатор, пластификатор]
fine_aggregate: [fine agg*, fineagg*, fagg, f agg, fine, fines, sand, fa, f a, s, nfa, rfa, msand, sable,
  arena, areia, sabbia, piasek, kum, agregado fino, agregado miúdo, 砂, 细骨料, 细集料, песок]
coarse_aggregate: [coarse agg*, coarseagg*, cagg, c agg, coarse, ca, c a, nca, rca, g, gravel, stone,
  granite, kies, splitt, grava, gravier, gravillon*, brita, ghiaia, żwir, çakıl, agregado grueso,
  agregado graúdo, 石, 粗骨料, 粗集料, щебень, гравий]
other_ingredient: [fibre*, fiber*, faser*, fibra*, ppf, pva, vf, fvol, lf, df,
  filler, limestone, powder,
  stone powder, stone dust, admixture*, additive*, vma, ae, aea, air entrain*, retarder, accelerator,
  rubber, aggregate*, naoh, sodium hydroxide, na 2 sio 3, sodium silicate, water glass, activator,
  na 2 o, alkali,
  replacement, substitution, 纤维, 石粉, 石灰石粉, 骨料, 引气剂, 膨胀剂, 水玻璃, фибра, добавка]
binder: [binder*, cementitious, bindemittel, liant, 胶凝材料, 胶材, вяжущее]
water_binder_ratio: [w / c, w / b, w / cm, w / z, w c, w b, w cm, wc, wb, wcm, wcr, wbr, e / c,
  a / c, a / mc, a / l, e / l, s / ç,
  water / cement*, water / binder, water to cement*, water to binder, water cement, water binder,
  agua / cemento, 水胶比, 水灰比, в / ц]

# What qualifies an ingredient.
amount: [content, amount, quantity, dosage, dose, mass, weight, of, the, gehalt, 掺量, 用量, 含量, 量, расход]
effective: [effective, eff, free, net, wirksam*, 有效, 净]
extra: [extra, added, additional, absorbed, compensat*, 附加]
recycled: [recycled, rca, rfa, manufactured, msand, crushed, waste, 再生, 机制]
share: ["%", replacement, substitution, vf, percent*, 取代率, 替代率]
ratio: [/, ratio, to, per, fraction, 比, 率]
total: [total, sum, powder content, paste, area, volume, gesamt*, 总]
property: [size, nms, type, kind, gravity, sg, fineness, fineness modulus, blaine, class, grade,
  diameter, dia, length, aspect, brand, max, maximum, dmax, moisture, surface, index, shape, depth,
  ph, molarity, demand, crushing, abrasion, abs, concentration, 粒径, 直径, 长度, 细度模数, 压碎, 等级]
material: [steel, bar, bars, rebar, frp, substrate, nsc, parent, rock, yield, mortar, 钢筋]
from_the_mix: [gwp, embodied, emission*, footprint, cost, price, co 2, eco 2, 碳排放, 成本]

# Times.
age: [age, ages, alter, prüfalter, betonalter, edad, idade, età, wiek, yaş, возраст, 龄期, 材齢]
curing_time: [curing time, curing period, curing duration, curing day*, cure time, cure day*,
  test day*, testing day*, test time, testing time, days of curing, days cured, time of curing,
  养护时间, 养护天数]
time: [time, t, day, days, duration, period, tage, días, jours, zeit, tiempo, 时间, 天数, сутки]
curing: [curing, cured, cure, water curing, water cured, nachbehandlung, 养护]
process: [setting, mixing, mixing time, transit, travel, steam, heat, oven, delay, rest, printing,
  interval, 蒸养, 搅拌]
exposure: [exposure, exposed, immersion, immersed, soaking, attack, cycle*, freeze, thaw, fire,
  heating, 冻融, 浸泡, 侵蚀, 循环]
temperature: [temp, temperat*, 温度, температура]
before: [initial, original, before, unheated, unexposed, control, reference, ref, ambient, 初始]
after: [residual, retained, remaining, after, post, 残余, 剩余]

# Results. A strength that is of no other kind is compressive.
strength: [strength*, "*festigkeit", resistencia, resistenza, résistance, compressive, fc, fcu, fcm,
  fcyl, fcube, fcore, f c, f cu, cs, ccs, ucs, rc, σ*, sigma, dayanım*, wytrzymałość, 强度, прочность]
bond: [bond, bs, pull out, pullout, pull off, adhesion, τ*, tau, shear, 粘结, 黏结]
flexural: [flexur*, bending, rupture, mor, fr, ff, rf, f r, biege*, 抗折, 抗弯]
tensile: [tensile, split*, fct, ft, fsp, fctm, f ct, f t, sts, "*zugfestigkeit", 抗拉, 劈裂]
modulus: [modulus, modul, moe, ec, 弹性模量]
durability: [shrinkage, creep, permeability, chloride*, rcpt, charge passed, diffusion, sorptivity,
  carbonation, penetration, mass loss, weight loss, 电通量, 氯离子, 碳化, 收缩, 抗渗]
fresh: [slump, flow, flowability, spread, air, air content, funnel, vebe, setting time, workability,
  compaction factor, fresh, ausbreitmaß, asentamiento, affaissement, 坍落度, 扩展度, 流动度, 含气量, осадка]
density: [density, dichte, rohdichte, densidad, unit weight, specimen weight, cube weight,
  specimen mass, cube mass, 密度, 容重, плотность]
hardened: [upv, vp, pulse, velocity, ultrasonic, rebound, schmidt, rn, porosity, absorption,
  water absorption, resistivity, maturity, height, width, 回弹, 声速, 孔隙率, 吸水率]
specified: [design, target, specified, nominal, required, grade, class, characteristic, fck, f ck, 设计, 等级]
outcome: [std, sd, stdev, st dev, deviation, cov, cv, variance, variation, error, failure, fracture,
  predicted, prediction, slip, peak load, max load, maximum load, ultimate load, breaking load,
  crushing load, peak force, max force, maximum force, peak strain, ultimate strain, peak stress,
  pmax, p max, fmax, f max, pu, smax, s max, s u, bruchlast, "# of", number of tests,
  number of specimens, number of samples, no of specimens, no of tests, replicates, readings,
  tests, pass / fail, deflection, strength gain, strength loss, strength increase, strength reduction,
  strength retention, relative strength, normalised strength, normalized strength, 破坏, 标准差]
load: [load, force, range, residual]
verdict: [class, grade, category, result, status, pass*, ok, conform*, accept*]
reading: [mean, avg, average, median, min, max, at, day, days, log, ln, exp, test, measured, 平均]

# Labels.
tag: [id, "no", nr, num, number, "#", code, name, label, designation, notation, ref, reference, index,
  serial, sn, sr, sl, s no, lfd, row, record, entry, item, unnamed, 序号, 编号, 名称, номер]
source: [ref, refs, reference*, referenz, referencia*, literatur*, source*, data source, study,
  studies, paper*, article*, author*, first author, citation, publication, doi, lab, laboratory,
  researcher*, investigator*, quelle, fuente, fonte, autor, auteur, 文献, 来源, 作者, источник]
mix: [mix, mixes, mixture, mix design, concrete mix, mixid, batch, recipe, series, group, mischung,
  rezeptur, mezcla, mélange, traço, formulation, 配合比, 配比, 组, состав]
specimen: [specimen*, sample*, test, probe, run, trial, replicate, rep, cube*, cyl, cylinder, core,
  beam, case, exp, experiment, result, 试件, 试样, образец]
remark: [note, notes, remark*, comment*, observation*, bemerkung*, observaciones, 备注, примечание]
date: [date, datum, fecha, timestamp, cast on, tested on, 日期, дата]
year: [year, jahr, año, année, 年份, год]
casting: [cast*, mix*, pour*, made, sampl*, produc*, batch*, herstell*, 浇筑, 成型]
testing: [test*, crush*, break*, broken, prüf*, 试验, 试压]
coded: [type, kind, treatment, method, class, category, source, condition, curing, regime, shape,
  surface, code, mode, pattern, brand, supplier, st, mc, mo, cp, 类型, 种类, 方式, 形式]
