// Prints, as JSON, what LLVM's AMDGPU libraries know of instructions, registers,
// processors and intrinsics. ../facts.go declares the same shape for Go.
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"

static_assert(LLVM_VERSION_MAJOR == 22, "operand names, operand types and flags are numbered as in LLVM 22");

// The backend installs no headers, but its static libraries export these.
extern "C" {
void LLVMInitializeAMDGPUTargetInfo();
void LLVMInitializeAMDGPUTarget();
void LLVMInitializeAMDGPUTargetMC();
void LLVMInitializeAMDGPUAsmParser();
}
namespace llvm {
struct SIInstrInfo {
  int pseudoToMCOpcode(int) const;
};
namespace AMDGPU {
enum class OpName : uint8_t;
OpName getOperandIdxName(uint16_t, int16_t);
int getCommuteRev(uint16_t), getCommuteOrig(uint16_t), getVOPe32(uint16_t);
bool isIntrinsicSourceOfDivergence(unsigned), isIntrinsicAlwaysUniform(unsigned);
} // namespace AMDGPU
} // namespace llvm

using namespace llvm;
using json::Array;
using json::Object;

static const Triple TheTriple("amdgcn--");
static const Target *TheTarget;
static TargetMachine *Machine;
static LLVMContext Context;

static const TargetSubtargetInfo &subtarget(StringRef CPU, StringRef Features) {
  static Module M("", Context);
  Function *F = Function::Create(FunctionType::get(Type::getVoidTy(Context), false), Function::ExternalLinkage, "", M);
  F->addFnAttr("target-cpu", CPU);
  F->addFnAttr("target-features", Features);
  return *Machine->getSubtargetImpl(*F);
}

static Array members(const FeatureBitset &Set) {
  Array Out;
  for (unsigned I = 0; I < Set.size(); I++)
    if (Set[I])
      Out.push_back(I);
  return Out;
}

static Array opcodes(const MCInstrInfo &Info, unsigned Modes) {
  Array Out;
  for (unsigned Op = 0; Op < Info.getNumOpcodes(); Op++) {
    const MCInstrDesc &D = Info.get(Op);
    Array Operands;
    for (unsigned I = 0; I < D.NumOperands; I++) {
      Array Classes;
      for (unsigned Mode = 0; Mode < Modes; Mode++)
        Classes.push_back(Info.getOpRegClassID(D.operands()[I], Mode) + 1);
      Operands.push_back(Object{{"Name", unsigned(AMDGPU::getOperandIdxName(Op, I))},
                                {"Type", D.operands()[I].OperandType},
                                {"Classes", std::move(Classes)},
                                {"TiedTo", D.getOperandConstraint(I, MCOI::TIED_TO)},
                                {"EarlyClobber", D.getOperandConstraint(I, MCOI::EARLY_CLOBBER) >= 0}});
    }
    Out.push_back(Object{{"Name", Info.getName(Op)}, {"Flags", D.Flags}, {"TSFlags", D.TSFlags},
                         {"NumDefs", D.NumDefs}, {"Size", D.Size}, {"SchedClass", D.SchedClass},
                         {"Operands", std::move(Operands)},
                         {"Defs", Array(D.implicit_defs())}, {"Uses", Array(D.implicit_uses())},
                         {"Reversed", std::max(AMDGPU::getCommuteRev(Op), AMDGPU::getCommuteOrig(Op))},
                         {"Short", AMDGPU::getVOPe32(Op)}});
  }
  return Out;
}

// A register's Parts are its subregisters of at most 32 bits, as (register, bit offset, bits).
static Array registers(const TargetRegisterInfo &Info) {
  Array Out{Object{{"Name", "noreg"}}};
  for (unsigned R = 1; R < Info.getNumRegs(); R++) {
    Array Parts;
    for (MCSubRegIndexIterator Sub(R, &Info); Sub.isValid(); ++Sub)
      if (unsigned Index = Sub.getSubRegIndex(); Info.getSubRegIdxSize(Index) <= 32)
        Parts.push_back(Array{Sub.getSubReg().id(), Info.getSubRegIdxOffset(Index), Info.getSubRegIdxSize(Index)});
    Out.push_back(Object{{"Name", StringRef(Info.getName(R)).lower()}, {"Parts", std::move(Parts)}});
  }
  return Out;
}

static Array subRegs(const TargetRegisterInfo &Info) {
  Array Out{Object{}};
  for (unsigned I = 1; I < Info.getNumSubRegIndices(); I++)
    Out.push_back(Object{{"Name", Info.getSubRegIndexName(I)},
                         {"Offset", Info.getSubRegIdxOffset(I)}, {"Bits", Info.getSubRegIdxSize(I)}});
  return Out;
}

static Array classes(const TargetRegisterInfo &Info) {
  Array Out{Object{}};
  for (const TargetRegisterClass *C : Info.regclasses()) {
    Array SubClasses;
    for (const TargetRegisterClass *Sub : Info.regclasses())
      if (C->hasSubClassEq(Sub))
        SubClasses.push_back(Sub->getID() + 1);
    Out.push_back(Object{{"Name", StringRef(Info.getRegClassName(C)).lower()},
                         {"Bits", Info.getRegSizeInBits(*C).getFixedValue()}, {"Allocatable", C->isAllocatable()},
                         {"Members", Array(C->getRegisters())}, {"SubClasses", std::move(SubClasses)}});
  }
  return Out;
}

// The assembler's predicates that hold with these features.
static FeatureBitset predicates(StringRef CPU, const FeatureBitset &Features) {
  std::unique_ptr<MCSubtargetInfo> Info(TheTarget->createMCSubtargetInfo(TheTriple, CPU, ""));
  Info->setFeatureBits(Features);
  SourceMgr Sources;
  Sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(""), SMLoc());
  MCContext Assembly(TheTriple, Machine->getMCAsmInfo(), Machine->getMCRegisterInfo(), Info.get(), &Sources);
  std::unique_ptr<MCStreamer> Streamer(createNullStreamer(Assembly));
  std::unique_ptr<MCAsmParser> Parser(createMCAsmParser(Sources, Assembly, *Streamer, *Machine->getMCAsmInfo()));
  std::unique_ptr<MCTargetAsmParser> Assembler(
      TheTarget->createMCAsmParser(*Info, *Parser, *Machine->getMCInstrInfo(), MCTargetOptions()));
  return Assembler->getAvailableFeatures();
}

static Object variant(StringRef CPU, StringRef Features) {
  const TargetSubtargetInfo &Info = subtarget(CPU, Features);
  const TargetInstrInfo *Instrs = Info.getInstrInfo();
  Array Encodings, Latencies;
  for (unsigned Op = 0; Op < Instrs->getNumOpcodes(); Op++)
    Encodings.push_back(reinterpret_cast<const SIInstrInfo *>(Instrs)->pseudoToMCOpcode(Op));
  const MCSchedModel &Model = Info.getSchedModel();
  for (unsigned I = 0; I < Model.NumSchedClasses; I++) {
    const MCSchedClassDesc *Class = Model.getSchedClassDesc(I);
    Latencies.push_back(Class->isValid() && !Class->isVariant() ? MCSchedModel::computeInstrLatency(Info, *Class) : 0);
  }
  FeatureBitset Holding = predicates(CPU, Info.getFeatureBits());
  Object LostWithout;
  for (unsigned I = 0; I < Holding.size(); I++)
    if (Info.hasFeature(I))
      LostWithout[std::to_string(I)] = members(Holding & ~predicates(CPU, FeatureBitset(Info.getFeatureBits()).reset(I)));
  return Object{{"Features", members(Info.getFeatureBits())},
                {"Mode", Info.getHwMode(MCSubtargetInfo::HwMode_RegInfo)},
                {"Encodings", std::move(Encodings)}, {"Latencies", std::move(Latencies)},
                {"Predicates", members(Holding)}, {"LostWithout", std::move(LostWithout)}};
}

// A processor's variants are its default, then each choice of wave size and 16-bit register model.
static Object processor(StringRef CPU) {
  const TargetSubtargetInfo &Default = subtarget(CPU, "");
  Array Variants{variant(CPU, "")};
  for (std::string Wave : {"+wavefrontsize32", "+wavefrontsize64"}) {
    if (!Default.checkFeatures("+gfx10-insts") || (Wave.back() == '4' && Default.checkFeatures("+gfx1250-insts")))
      continue;
    Variants.push_back(variant(CPU, Wave + ",-real-true16"));
    if (Default.checkFeatures("+true16"))
      Variants.push_back(variant(CPU, Wave + ",+real-true16"));
  }
  return Object{{"Name", CPU}, {"Variants", std::move(Variants)}};
}

static Array intrinsics() {
  Array Out;
  Type *Word = Type::getInt64Ty(Context);
  std::vector<Type *> Params(32, Word);
  for (unsigned ID = 1; ID < Intrinsic::num_intrinsics; ID++) {
    StringRef Name = Intrinsic::getBaseName(ID);
    if (Intrinsic::isTargetIntrinsic(ID) && !Name.starts_with("llvm.amdgcn.") && !Name.starts_with("llvm.r600."))
      continue;
    AttributeList Attrs = Intrinsic::getAttributes(Context, ID, FunctionType::get(Word, Params, false));
    uint32_t ImmArgs = 0;
    for (unsigned I = 0; I < Params.size(); I++)
      ImmArgs |= uint32_t(Attrs.hasParamAttr(I, Attribute::ImmArg)) << I;
    ModRefInfo Memory = Attrs.getMemoryEffects().getModRef();
    Out.push_back(Object{{"Name", Name}, {"ImmArgs", ImmArgs},
                         {"Convergent", Attrs.hasFnAttr(Attribute::Convergent)},
                         {"Reads", isRefSet(Memory)}, {"Writes", isModSet(Memory)},
                         {"Divergent", AMDGPU::isIntrinsicSourceOfDivergence(ID)},
                         {"Uniform", AMDGPU::isIntrinsicAlwaysUniform(ID)}});
  }
  return Out;
}

int main() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmParser();
  std::string Error;
  TheTarget = TargetRegistry::lookupTarget(TheTriple, Error);
  Machine = TheTarget->createTargetMachine(TheTriple, "", "", TargetOptions(), std::nullopt);
  const TargetSubtargetInfo &Any = subtarget("gfx900", "");
  const TargetRegisterInfo &Regs = *Any.getRegisterInfo();

  Array Features, Processors;
  for (const SubtargetFeatureKV &F : Any.getAllProcessorFeatures())
    Features.push_back(Object{{"Name", F.Key}, {"Bit", F.Value}, {"Implies", members(F.Implies.getAsBitset())}});
  int64_t Modes = 0;
  for (const SubtargetSubTypeKV &CPU : Any.getAllProcessorDescriptions()) {
    Object P = processor(CPU.Key);
    for (json::Value &Variant : *P.getArray("Variants"))
      Modes = std::max(Modes, *Variant.getAsObject()->getInteger("Mode") + 1);
    Processors.push_back(std::move(P));
  }
  outs() << json::Value(Object{{"Opcodes", opcodes(*Any.getInstrInfo(), Modes)}, {"Registers", registers(Regs)},
                               {"SubRegs", subRegs(Regs)}, {"Classes", classes(Regs)},
                               {"Features", std::move(Features)}, {"Processors", std::move(Processors)},
                               {"Intrinsics", intrinsics()}});
}
