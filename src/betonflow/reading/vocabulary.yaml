# What the words in a header may mean. A header only proposes: the column's values must agree.
#
# To add words, make config/vocabulary.yaml in the project folder before `betonflow init`, with
# lines of the same form. Letter case, accents and punctuation do not matter, and * stands for the
# start or the end of a word. A longer term hides a shorter one inside it, so "water reducer" is
# not water. A single letter counts only as a whole header, with or without a digit. A term of one
# or two letters is a symbol, which is weaker evidence than a word. A term may have several meanings.

# Ingredients, under the names of their roles.
cement: [type i, type ii, type iii, type v, type il, type i / ii,
  cement, opc, ppc, pc, cem, c, sac, zement, cemento, ciment, cimento, çimento, sement, semen,
  cementu, 水泥, セメント, 시멘트, цемент*]
slag: [slag, slag cement, sl, ggbs, ggbfs, gbfs, gbs, bfs, gs, s, blast furnace, hüttensand*, escoria,
  laitier, loppa, cüruf*, żużel, żużla, struska, 矿渣, 矿粉, 高炉スラグ, 슬래그, шлак*]
fly_ash: [class f, class c,
  fly ash, flyash, pfa, fa, f a, fla, cfa, class f ash, class c ash, class f fly ash,
  class c fly ash, flugasche, ceniza*, cendre*, cinza volante, cenere, ceneri, uçucu kül, popiół,
  popílek, vliegas, 粉煤灰, フライアッシュ, 플라이애시, зола]
silica_fume: [silica fume, silicafume, micro silica, microsilica, sf, csf, silikastaub, mikrosilika,
  fumée de silice, humo de sílice, sílica ativa, silis dumanı, pył krzemionkowy, 硅灰, 硅粉,
  микрокремнезем]
other_binder: [metakaolin, kaolin, mk, rha, pofa, ash, pozzolan*, puzolan*, calcined clay, nano silica,
  nanosilica, zeolite, scm, scms, mineral admixture, steel slag, red mud, 偏高岭土, 掺合料, 钢渣, метакаолин]
water: [water, seawater, w, liquid, wasser, zugabewasser, agua, eau, acqua, woda, wody, voda, vann, su,
  水, 물, вода, воды]
superplasticizer: [superplast*, super plast*, plasticizer*, plasticiser*, plastyfikator, sp, hrwr, hrwra,
  mrwr, wra, wr, pce, water reduc*, water reducing admixture, water reducing agent, fließmittel, fm,
  akışkanlaştırıcı, 减水剂, 外加剂, 塑化剂, 減水剤, сп, суперпластификатор, пластификатор]
fine_aggregate: [fine agg*, fineagg*, fagg, f agg, fine, fines, sand, sands, fa, f a, s, nfa, rfa, msand,
  sable, arena, areia, sabbia, piasek, písek, zand, pasir, kum, ince agrega, agregado fino, árido fino,
  agregado miúdo, kruszywo drobne, 砂, 细骨料, 细集料, 細骨材, 잔골재, песок, песка]
coarse_aggregate: [coarse agg*, coarseagg*, course agg*, cagg, c agg, coarse, ca, c a, nca, rca, g, gravel,
  stone, granite, kies, splitt, grava, gravier, gravillon*, brita, ghiaia, żwir, grind, kerikil, çakıl,
  iri agrega, agregado grueso, árido grueso, agregado graúdo, kruszywo grube, 石, 粗骨料, 粗集料, 粗骨材,
  굵은골재, щебень, гравий]
other_ingredient: [fibre*, fiber*, faser*, fibra*, ppf, pva, vf, fvol, filler, limestone, lime, powder,
  stone powder, stone dust, dust, ice, quartz, gypsum, glass, waste, foam*, latex, polymer, graphene, cnt, biochar,
  admixture*, additive*, zusatzmittel, aditivo*, adjuvant*, domieszka, vma, hpmc, ae, aea, air entrain*,
  retarder, accelerator, calcium chloride, shrinkage reduc*, sra, expansive agent, rubber, aggregate*,
  agg, gesteinskörnung, agregado*, granulat*, kruszywo, agrega, naoh, sodium hydroxide, na 2 sio 3,
  sodium silicate, water glass, activator, alkali*, stabilizer, stabiliser, replacement, substitution,
  纤维, 石粉, 石灰石粉, 骨料, 引气剂, 膨胀剂, 水玻璃, 橡胶, фибра, добавка]
aggregate: [aggregate*, agg, gesteinskörnung, agregado*, granulat*, kruszywo, agrega, 骨料]
additive: [fibre*, fiber*, faser*, fibra*, naoh, sodium hydroxide, na 2 sio 3, sodium silicate, water glass,
  activator, alkali*, latex, 纤维, 水玻璃]
fineness: [fine]
binder_or_aggregate: [steel slag, copper slag, bottom ash, pond ash, 钢渣]
binder: [binder*, cementitious, precursor*, powder content, bindemittel, liant, ligante, spoiwo, 胶凝材料,
  胶材, вяжущее]
water_binder_ratio: [w / c, w / b, w / cm, w / z, w / p, w c, w b, w cm, wc, wb, wcm, wcr, wbr, e / c, a / c,
  a / mc, a / l, e / l, s / ç, l / b, water / cement*, water / binder, water / powder, water / solid*,
  water to cement*, water to binder, water cement, water binder, liquid / binder, liquid to binder,
  liquid binder, liquid / solid*, agua / cemento, wasserzementwert, 水胶比, 水灰比, 水セメント比, в / ц]

# What qualifies an ingredient.
amount: [content, amount, quantity, dosage, dose, mass, weight, wt, component, gehalt, menge, cantidad, teor,
  contenido, zawartość, 掺量, 用量, 含量, 量, расход]
effective: [effective, eff, free, net, wirksam*, 有效, 净]
extra: [extra, added, additional, absorbed, compensat*, 附加]
recycled: [recycled, rca, rfa, ra, rac, manufactured, msand, crushed, waste, reciclad*, 再生, 机制]
share: ["%", replacement, substitution, vf, percent*, pct, 取代率, 替代率]
ratio: [/, ratio, to, per, fraction, relación, rapport, 比, 率]
total: [total, sum, powder content, paste, volume, gesamt*, 总]
property: [size, nms, nmas, type, kind, gravity, sg, fineness, fineness modulus, blaine, class, grade,
  aspect, brand, dmax, moisture, surface, index, shape, ph, molarity, demand, crushing, abrasion, abs,
  concentration, clinker, limit, d 50, d 10, d 90, family, nature, classification, lf, df, 粒径, 细度模数,
  压碎, 等级, 浓度]
analysis: [sio 2, si o 2, al 2 o 3, fe 2 o 3, cao, ca o, mgo, mg o, na 2 o, k 2 o, so 3, s o 3, tio 2, h 2 o,
  p 2 o 5, mno, loi, c 3 s, c 2 s, c 3 a, c 4 af, si / al, ca / al, ca / si, na / al, oxide*, soil, clay,
  silt, silica modulus, alumina modulus, reactivity modulus]
co2: [gwp, embodied, emission*, footprint, co 2, eco 2, co 2 e, carbon footprint, carbon factor,
  embodied carbon, global warming, ghg, 碳排放]
unit: [unit, units, uom, per, einheit, unidad, unité]
price: [cost, costs, price, preis, kosten, costo, coste, precio, prix, cena, 成本, 单价, 价格]

# The specimen or the member, and what was done to it.
geometry: [diameter, dia, diam, length, height, width, depth, thickness, radius, span, spacing, cover, area,
  perimeter, section, dimension*, side, eccentricity, slenderness, angle, embedment, embedded, bonded length,
  bond length, shear span, rib, ribs, b, d, h, l, t, a, e, bw, bf, hw, lw, tw, tf, db, lb, le, ld, dg, ag,
  a / d, l / d, c / d, d / t, h / d, länge, höhe, breite, dicke, durchmesser, fläche, longitud, altura, ancho,
  espesor, diámetro, largeur, hauteur, 直径, 长度, 高度, 宽度, 厚度, 跨度, 保护层, 间距, 尺寸, 剪跨比]
reinforcement: [steel, bar, bars, rebar, reinf*, stirrup*, hoop*, spiral*, tie, ties, stud, studs, bolt*,
  sleeve, tube, frp, cfrp, gfrp, bfrp, yield, fy, fyk, fym, fyv, fyt, fyl, fyh, fyw, f y, fu, f u, ffu, es,
  esm, ef, ρ*, rho*, longi*, transverse, splice*, bewehrung*, acero, 钢筋, 箍筋, 配筋率, 屈服]
material: [substrate, nsc, parent, rock, mortar, grout, material*, raw, ingredient*, constituent*, stoff, ausgangsstoff]
applied: [axial, applied, preload, prestress*, confin*, lateral pressure, compaction pressure, load ratio,
  load level, stress level, stress ratio, loading rate, loading direction*, 轴压*, 轴力]
temperature: [temp, temperat*, sıcaklık, humidity, rh, 温度, 湿度, температура]
curing: [curing, cured, cure, water curing, water cured, nachbehandlung, curado, kür, 养护]
process: [setting, mixing, mixing time, transit, travel, steam, heat, oven, delay, rest, printing, interval,
  initial curing, delivery time, 蒸养, 搅拌]
exposure: [exposure, exposed, immersion, immersed, soaking, attack, cycle*, freeze, thaw, fire, heating,
  corrosion, 冻融, 浸泡, 侵蚀, 循环]
before: [initial, original, before, unheated, unexposed, control, reference, ref, ambient, 初始]
after: [residual, retained, remaining, after, post, 残余, 剩余]
coded: [type, kind, treatment, method, class, category, source, condition, curing, regime, shape, surface,
  code, mode, pattern, brand, supplier, setup, configuration, direction, orientation, st, mc, mo, cp, typ,
  tipo, 类型, 种类, 方式, 形式]

# Times.
age: [age, ages, alter, prüfalter, betonalter, edad, idade, età, wiek, yaş, umur, stáří, возраст, 龄期,
  材齢, 재령]
curing_time: [curing time, curing period, curing duration, curing day*, cure time, cure day*, test day*,
  testing day*, test time, testing time, days of curing, days cured, time of curing, tiempo de curado,
  kür süresi, 养护时间, 养护天数]
time: [time, t, day, days, duration, period, tage, días, jours, zeit, tiempo, 时间, 天数, сутки]
date: [date, dated, datum, fecha, tarih*, timestamp, cast on, tested on, 日期, дата]
year: [year, jahr, año, année, 年份, год]
casting: [cast*, mix*, pour*, made, sampl*, produc*, batch*, placed, placement, mould*, mold*, deliver*,
  herstell*, betonier*, probenahme*, fabrica*, moldeo, vaciado, coulage, döküm, 浇筑, 成型]
testing: [test*, crush*, break*, broken, prüf*, ensayo, rotura, essai, kırım, 试验, 试压]

# Results. A strength that is of no other kind is compressive.
strength: [strength*, "*festigkeit", resistencia, resistenza, résistance, compressive, compression, comp,
  compresión, fc, fcu, fcm, fcyl, fcy, fcube, fcore, f c, f cu, cs, ccs, ucs, rc, σ*, sigma, dayanım*,
  wytrzymałość, pevnost, kuat tekan, 强度, 抗压, 強度, 강도, прочность]
bond: [bond, bs, pull out, pullout, pull off, adhesion, τ*, tau, shear, 粘结, 黏结]
flexural: [flexur*, bending, rupture, modulus of rupture, mor, fr, ff, fs, rf, f r, biege*, flexión, 抗折, 抗弯]
tensile: [tensile, tension, split*, fct, ft, fsp, fctm, f ct, f t, sts, ts, "*zugfestigkeit", tracción,
  抗拉, 劈裂]
modulus: [modulus, modul, young*, elastic*, moe, ec, ecm, 弹性模量]
durability: [shrinkage, creep, permeability, chloride*, rcpt, charge passed, diffusion, sorptivity,
  carbonation, penetration, mass loss, weight loss, conductivity, spalling, 电通量, 氯离子, 碳化, 收缩, 抗渗]
fresh: [slump, flow, flowability, spread, air, air content, void*, funnel, vebe, setting time, workability,
  compaction factor, compacting factor, fresh, t 50, t 500, box, ausbreitmaß, asentamiento, revenimiento,
  affaissement, 坍落度, 扩展度, 流动度, 含气量, осадка]
density: [density, specific gravity, sg, relative density, dichte, rohdichte, densidad, densité, unit weight,
  specimen weight, cube weight, specimen mass, cube mass, unit wt, cube wt, wt of cube, weight of cube,
  密度, 容重, плотность]
nondestructive: [upv, vp, pulse, velocity, ultrasonic, rebound, schmidt, rn, maturity, transducer, 回弹, 声速]
hardened: [porosity, absorption, water absorption, resistivity, 孔隙率, 吸水率]
specified: [design, target, specified, spec, nominal, required, grade, class, klasse, "*festigkeitsklasse",
  classe, clase, characteristic, fck, f ck, 设计, 等级, 强度等级]
characteristic: [fck, f ck]
outcome: [std, sd, stdev, st dev, deviation, cov, cv, variance, variation, error, failure, fail, fracture,
  slip, peak load, max load, maximum load, ultimate load, breaking load, load at break, crushing load,
  peak force, max force, maximum force, peak, strain, drift, ductility, displacement, deflection, toughness,
  δ*, w max, wmax, s 0, fm,
  crack*, damage, pmax, p max, fmax, f max, vmax, pu, smax, s max, s u, ε*, bruchlast, versagen*, "# of",
  number of tests, number of specimens, number of samples, no of specimens, no of tests, replicates,
  readings, pass / fail, strength gain, strength loss, strength increase, strength reduction,
  strength retention, relative strength, normalised strength, normalized strength, 破坏, 标准差, 位移, 滑移,
  挠度, 峰值]
prediction: [predict*, pred, calc*, cal, computed, estimat*, theor*, model, simulat*, fea, fem, formula,
  equation, eq, aci, eurocode, ec 2, ec 4, aisc, aashto, csa, fib, xgb*, catboost, ann, svr, pinn, 预测, 计算]
load: [load, force, capacity, moment, range, kraft, carga, 荷载, 承载力]
verdict: [class, grade, category, result, status, pass*, ok, conform*, accept*]
mean: [mean, avg, av, ave, average, mittel*, moyenne, media, média, promedio, średnia, ortalama, 平均, 均值,
  среднее]
measured: [test, tested, measured, actual, exp, experimental, result, results, value, concrete, 混凝土, 实测, 值]
actual: [result, results, actual, measured, achieved, obtained, ergebnis, resultado, 实测]
cube: [cube, cubes, cubic, cubical, fcu, f cu, fcube, würfel*, cubo, küp, 立方体]
cylinder: [cyl, cylinder*, cylindrical, fcyl, zylinder*, cilindro*, cylindre, silindir, 圆柱体]

# Labels.
tag: [id, idx, "no", nr, num, number, "#", code, name, label, designation, notation, ref, reference, index,
  serial, sn, sr, sl no, s no, lfd, row, record, entry, item, unnamed, bez, bezeichnung, nummer, número, nombre,
  código, kod*, 序号, 编号, 名称, 符号, номер]
source: [ref, refs, reference*, referenz, referencia*, literatur*, source*, data source, study, studies,
  paper*, article*, author*, first author, citation, publication, doi, lab, laboratory, plant, researcher*,
  investigator*, quelle, forscher, fuente, fonte, autor*, auteur, kaynak, 文献, 来源, 作者, источник]
mix: [mix, mixes, mixture, mix design, concrete mix, mixid, recipe, series, group, product, mischung, sorte,
  betonsorte, rezept*, mezcla, mélange, traço, formulation, receptura, karışım, 配合比, 配比, 组, состав]
batch: [batch, ticket, docket, delivery note, delivery, lot, load no, load id, load number, pour no, pour id,
  set no, set id, lieferschein*, charge nr, albarán, guía, bon de livraison, amasada, partia, irsaliye,
  批次, 批号, партия]
specimen: [specimen*, sample*, test, probe, prüfkörper, versuch, run, trial, replicate, rep, cube, cubes, cyl,
  cylinder, core, beam, column, col, wall, slab, case, exp, experiment, result, muestra, probeta, éprouvette,
  próbka, numune, 试件, 试样, 试块, образец]
sample: [sample*, probe, muestra, numune]
bookkeeping: [customer, client, contractor, site, project, job, order, driver, truck, vehicle, operator,
  technician, tester, tested by, signed, signature, kunde, baustelle, cliente, obra, chantier, country,
  region, file, url, link, journal, title, cluster, fold, subset, slice, dataset, 国家, 工程]
remark: [note, notes, remark*, comment*, observation*, description, bemerkung*, observaciones, uwagi, 备注,
  примечание]

# Words that add nothing, among them the units that people run into a name, as in "Cementkg".
filler: [of, the, at, in, on, for, and, by, de, del, la, du, der, des, nach, kg, m 3, kgm 3, mm, mpa, psi, ton]
