// Writes a live function for rwc. The body is MIR, without names from the LLVM IR:
// looking those up is most of what LLVM's own printer costs.
#pragma once

#include "llvm/CodeGen/MIRYamlMapping.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/Target/TargetMachine.h"

namespace rwc {
using namespace llvm;

// Numbering lists a function's parts under the numbers that the two sides use for them.
struct Numbering {
  std::vector<MachineBasicBlock *> Blocks;
  std::vector<MachineInstr *> Instrs;
  std::vector<Register> Regs;
  std::vector<MachineMemOperand *> Accesses;
};

// InstrFlags are in the order of the bits of mir.InstrFlags.
constexpr std::pair<MachineInstr::MIFlag, const char *> InstrFlags[] = {
    {MachineInstr::FrameSetup, "frame-setup"},     {MachineInstr::FrameDestroy, "frame-destroy"},
    {MachineInstr::FmNoNans, "nnan"},              {MachineInstr::FmNoInfs, "ninf"},
    {MachineInstr::FmNsz, "nsz"},                  {MachineInstr::FmArcp, "arcp"},
    {MachineInstr::FmContract, "contract"},        {MachineInstr::FmAfn, "afn"},
    {MachineInstr::FmReassoc, "reassoc"},          {MachineInstr::NoUWrap, "nuw"},
    {MachineInstr::NoSWrap, "nsw"},                {MachineInstr::IsExact, "exact"},
    {MachineInstr::NoFPExcept, "nofpexcept"},      {MachineInstr::NoMerge, "nomerge"},
    {MachineInstr::Unpredictable, "unpredictable"}, {MachineInstr::NoConvergent, "noconvergent"},
    {MachineInstr::NonNeg, "nneg"},                {MachineInstr::Disjoint, "disjoint"},
    {MachineInstr::NoUSWrap, "nusw"},              {MachineInstr::SameSign, "samesign"},
    {MachineInstr::InBounds, "inbounds"},
};

class BodyWriter {
public:
  BodyWriter(MachineFunction &MF, Numbering &Numbers, std::string &Text)
      : MF(MF), TII(*MF.getSubtarget().getInstrInfo()), TRI(*MF.getSubtarget().getRegisterInfo()), Numbers(Numbers),
        RegNumbers(MF.getRegInfo().getNumVirtRegs(), -1), OS(Text) {
    Text.clear();
    OS.SetBufferSize(1000); // malloc is slow from a kilobyte
  }

  void write() {
    for (MachineBasicBlock &Block : MF)
      write(Block);
    OS.flush();
  }

private:
  MachineFunction &MF;
  const TargetInstrInfo &TII;
  const TargetRegisterInfo &TRI;
  Numbering &Numbers;
  std::vector<int> RegNumbers;
  unsigned Unnamed = 0;
  raw_string_ostream OS;

  void word(bool If, StringRef Word) {
    if (If)
      OS << Word << ' ';
  }

  void lower(StringRef Name) {
    for (char C : Name)
      OS << toLower(C);
  }

  void write(MachineBasicBlock &Block) {
    Numbers.Blocks.push_back(&Block);
    OS << "  bb." << Block.getNumber() << ":\n  successors: ";
    interleaveComma(Block.successors(), OS, [&](auto *To) { OS << "%bb." << To->getNumber(); });
    OS << "\n  liveins: ";
    interleaveComma(Block.liveins(), OS, [&](auto &In) { OS << '$', lower(TRI.getName(In.PhysReg)); });
    OS << '\n';
    for (MachineInstr &MI : Block.instrs()) {
      write(MI);
      if (MI.isBundledWithSucc() != MI.isBundledWithPred())
        OS << (MI.isBundledWithSucc() ? " {" : "\n  }");
      OS << '\n';
    }
  }

  void write(MachineInstr &MI) {
    Numbers.Instrs.push_back(&MI);
    auto IsResult = [](const MachineOperand &O) { return O.isReg() && O.isDef() && !O.isImplicit(); };
    auto Results = make_range(MI.operands_begin(), find_if_not(MI.operands(), IsResult));
    bool ShowsTies = MI.hasComplexRegisterTies();
    OS << "  ";
    interleaveComma(Results, OS, [&](auto &O) { writeRegister(O, true, false); });
    word(!Results.empty(), " =");
    for (auto [Flag, Name] : InstrFlags)
      word(MI.getFlag(Flag), Name);
    OS << TII.getName(MI.getOpcode()) << ' ';
    interleaveComma(make_range(Results.end(), MI.operands_end()), OS,
                    [&](auto &O) { O.isReg() ? writeRegister(O, false, ShowsTies) : write(O); });
    word(!MI.memoperands_empty(), " ::");
    interleaveComma(MI.memoperands(), OS, [&](auto *Access) { write(*Access); });
  }

  void writeRegister(const MachineOperand &O, bool IsResult, bool ShowsTies) {
    word(O.isImplicit(), O.isDef() ? "implicit-def" : "implicit");
    word(!O.isImplicit() && O.isDef() && !IsResult, "def");
    word(O.isInternalRead(), "internal");
    word(O.isDead(), "dead");
    word(O.isKill(), "killed");
    word(O.isUndef(), "undef");
    word(O.isEarlyClobber(), "early-clobber");
    if (O.getReg().isVirtual())
      writeVirtual(O);
    else
      OS << '$', lower(O.getReg() ? TRI.getName(O.getReg()) : "noreg");
    if (ShowsTies && O.isTied() && O.isUse())
      OS << "(tied-def " << O.getParent()->findTiedOperandIdx(O.getOperandNo()) << ')';
  }

  // Registers are numbered, and given their classes, at their first mention.
  void writeVirtual(const MachineOperand &O) {
    int &Number = RegNumbers[O.getReg().virtRegIndex()];
    bool IsFirst = Number < 0;
    if (IsFirst) {
      Number = Numbers.Regs.size();
      Numbers.Regs.push_back(O.getReg());
    }
    OS << '%' << Number;
    if (O.getSubReg())
      OS << '.' << TRI.getSubRegIndexName(O.getSubReg());
    if (IsFirst) {
      const TargetRegisterClass *Class = MF.getRegInfo().getRegClassOrNull(O.getReg());
      OS << ':', lower(Class ? TRI.getRegClassName(Class) : "_");
    }
  }

  void write(const MachineOperand &O) {
    if (O.isImm())
      OS << O.getImm();
    else if (O.isMBB())
      OS << "%bb." << O.getMBB()->getNumber();
    else if (O.isFI())
      OS << (O.getIndex() < 0 ? "%fixed-stack." : "%stack.") << std::abs(O.getIndex());
    else if (O.isGlobal() || O.isSymbol())
      O.print(OS, &TRI);
    else if (O.isRegMask())
      OS << "regmask" << Unnamed++;
    else
      OS << '<' << Unnamed++ << '>';
  }

  void write(MachineMemOperand &Access) {
    OS << '(';
    word(Access.isVolatile(), "volatile");
    word(Access.isNonTemporal(), "non-temporal");
    word(Access.isDereferenceable(), "dereferenceable");
    word(Access.isInvariant(), "invariant");
    for (auto [Flag, Name] : TII.getSerializableMachineMemOperandTargetFlags())
      if (Access.getFlags() & Flag)
        OS << '"' << Name << "\" ";
    word(Access.isLoad(), "load");
    word(Access.isStore(), "store");
    word(Access.isAtomic(), toIRString(Access.getSuccessOrdering()));
    if (LLT Type = Access.getMemoryType(); Type.isValid())
      OS << "(s" << Type.getSizeInBits().getKnownMinValue() << ')';
    else
      OS << "unknown-size";
    OS << " from %ir." << Numbers.Accesses.size() << (Access.getOffset() < 0 ? " - " : " + ")
       << AbsoluteValue(Access.getOffset()) << ", basealign " << Access.getBaseAlign().value() << ", addrspace "
       << Access.getAddrSpace() << ')';
    Numbers.Accesses.push_back(&Access);
  }
};

inline std::vector<std::string> describeHead(MachineFunction &MF) {
  std::unique_ptr<yaml::MachineFunctionInfo> Info(MF.getTarget().convertFuncInfoToYAML(MF));
  std::string InfoText;
  raw_string_ostream OS(InfoText);
  yaml::Output Yaml(OS);
  Yaml << Info;
  const Function &F = MF.getFunction();
  return {MF.getName().str(),
          utostr(F.getCallingConv()),
          F.getAttributes().getFnAttrs().getAsString(),
          MF.getTarget().getTargetTriple().str(),
          MF.getSubtarget().getCPU().str(),
          MF.getSubtarget().getFeatureString().str(),
          InfoText};
}

} // namespace rwc
